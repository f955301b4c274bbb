tulgey_component: 1
name: Flock
about: Birds that keep together round their bath, and scatter when it is pressed.
kind: cylinder
at: [0, 0.4, -1]
size: [0.16, 0.8, 0.16]
color: "#b5a89e"
children:
  - { name: bowl, kind: cone, at: [0, 0.42, 0], rotation: [1, 0, 0, 0], size: [0.7, 0.2, 0.7], color: "#b5a89e" }
  - { name: water, kind: cylinder, at: [0, 0.52, 0], size: [0.6, 0.02, 0.6], color: "#5ca8f8", material: glossy }
script: |
  const birds = 14;     // up to 24
  const speed = 1.8;    // in metres a second
  const height = 2.2;   // above the bath

  const BEAT = 200;
  const WINGS = [
      vec(0, 0, 0.16), vec(0, 0, -0.1), vec(0.24, 0.07, -0.08),
      vec(-0.24, 0.07, -0.08), vec(0, -0.06, -0.02),
  ];

  fn on_start() { this.on_edit(); }

  fn on_edit() {
      for bird in this.birds ?? [] { bird.remove(); }
      this.birds = [];
      this.ways = [];
      for i in 0..to_int(min(birds, 24)) {
          this.birds.push(create("mesh", #{
              name: "bird", points: WINGS, triangles: [0, 1, 2, 0, 3, 1, 0, 4, 1],
              at: me.position + vec(0, height, 0) + anywhere(), color: hue(i * 4 + 10),
          }));
          this.ways.push(anywhere());
      }
      future(BEAT, "fly");
  }

  fn anywhere() { vec(random(-1.0, 1.0), random(-0.4, 0.4), random(-1.0, 1.0)) }

  fn on_press() { this.ways = this.ways.map(|way| anywhere() * 4); }

  // Each keeps its distance, goes the others' way, and turns toward home.
  fn fly() {
      future(BEAT, "fly");
      this.birds.retain(|bird| bird.exists);
      let home = me.position + vec(0, height, 0);
      let places = this.birds.map(|bird| bird.at);
      let common = this.ways.reduce(|sum, way| sum + way, vec(0, 0, 0)).unit();
      for (at, i) in places {
          let way = this.ways[i] + common * 0.06 + (home - at) * 0.11;
          for other in places {
              if at.distance(other) < 0.6 { way += (at - other).unit() * 0.2; }
          }
          way.y = way.y * 0.85;
          this.ways[i] = way * 0.4 + way.unit() * 0.6;
          let next = at + this.ways[i] * speed * BEAT / 1000;
          this.birds[i].face(next, BEAT);
          this.birds[i].glide(next, BEAT + 20);
      }
  }
