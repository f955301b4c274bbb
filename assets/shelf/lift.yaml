tulgey_component: 1
name: Lift
about: Step on, and it takes you up. Its button sends it the other way.
kind: box
at: [0, 0.07, -0.4]
size: [1.6, 0.12, 1.6]
color: "#faba3c"
carries: true
children:
  - { name: post, kind: cylinder, at: [0.7, 0.55, -0.7], size: [0.06, 1, 0.06], color: "#262a3d" }
  - { name: button, kind: sphere, at: [0.7, 1.1, -0.7], size: [0.16, 0.16, 0.16], color: "#43a047", material: glow }
script: |
  const height = 3.0;   // in metres
  const speed = 0.8;    // in metres a second

  fn on_step_on() { if this.up != true { future(1000, "travel", true); } }

  // With nobody on it, it comes down again.
  fn on_step_off() {
      if !me.riders.is_empty() { return; }
      cancel("travel");
      future(4000, "travel", false);
  }

  fn on_press(e) {
      if e.part.name == "button" { this.travel(this.up != true); }
  }

  fn travel(up) {
      cancel("travel");
      // Someone may have put it elsewhere since it last stopped.
      if this.up != true && !me.moving { this.bottom = me.at.y; }
      this.up = up;
      let to = me.at;
      to.y = this.bottom + if up { height } else { 0 };
      let ms = 1000 * me.at.distance(to) / max(speed, 0.05);
      me.glide(to, ms);
      cancel("arrive");
      if ms > 100 { future(ms, "arrive"); }
  }

  fn arrive() { chime(4); }
