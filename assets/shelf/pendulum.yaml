tulgey_component: 1
name: Pendulum
about: A stopwatch times its swings, and a graph draws them. Press the board to start again.
kind: group
at: [-0.6, 2.2, 0]
size: [0.3, 0.2, 0.6]
children:
  - { name: arm, at: [0, 0.04, -0.15], size: [0.08, 0.08, 0.5], color: "#8a5c3e" }
  - { name: post, at: [0, -1.06, -0.4], size: [0.1, 2.28, 0.1], color: "#8a5c3e" }
  - { name: leg, at: [1.4, -1.7, -0.44], size: [0.08, 1, 0.04], color: "#8a5c3e" }
  - name: board
    kind: box
    at: [1.4, -0.8, -0.4]
    size: [1.3, 0.95, 0.04]
    color: "#262a3d"
    children:
      - { name: stopwatch, kind: label, at: [0, 0.36, 0.022], size: [1.2, 0.12, 0.002], color: "#faba3c" }
      - { name: period, kind: label, at: [0, 0.23, 0.022], size: [1.2, 0.08, 0.002] }
      - { name: axis, kind: stroke, at: [0, -0.15, 0.024], points: [[-0.6, 0, 0], [0.6, 0, 0]], width: 0.004, color: "#7d8394" }
      - { name: graph, kind: stroke, at: [-0.6, -0.15, 0.03], points: [[0, 0, 0]], width: 0.01, color: "#5cf2ff" }
script: |
  const string = 1.0;   // its length in metres, up to 2
  const start = 20;     // how far it swings at first, in degrees

  const SAMPLES = 100;

  fn on_start() { this.on_press(); }
  fn on_edit() { this.on_press(); }

  fn on_press() {
      if this.bob != () { this.bob.remove(); }
      let length = min(max(string, 0.2), 2.0);
      this.bob = create("sphere", #{
          name: "bob", at: me.to_space(vec(0, -length, 0)), size: 0.16,
          color: "yellow", material: "metal", friction: 0.005,
      });
      create("cylinder", #{
          parent: this.bob, at: vec(0, length / 2, 0),
          size: vec(0.012, length, 0.012), color: "white", solid: false,
      });
      this.bob.hinge(me.position, me.forward, me);
      let rise = length * (1 - cos(to_radians(start)));
      this.bob.velocity = me.right * sqrt(2 * 9.81 * rise);
      this.began = now();
      this.crossed = now();
      this.swings = 0;
      this.angles = [0.0];
      me.part("period").text = "";
      cancel("measure");
      future(50, "measure");
  }

  fn measure() {
      if !this.bob.exists { return; }
      future(50, "measure");
      let at = me.to_own(this.bob.position);
      let angle = to_degrees(atan(at.x, -at.y));
      let before = this.angles[-1];
      if before < 0 && angle >= 0 {
          // It passed the middle between these two samples.
          let crossed = now() - 50 * angle / (angle - before);
          this.period = (crossed - this.crossed) / 1000;
          this.crossed = crossed;
          this.swings += 1;
          me.part("period").text = `Swing ${this.swings} took ${fixed(this.period, 2)} s`;
      }
      me.part("stopwatch").text = `${fixed((now() - this.began) / 1000.0, 1)} s`;
      this.angles.push(angle);
      this.angles.chop(SAMPLES);
      me.part("graph").points = this.angles.map(|angle, i| {
          vec(1.2 * i / SAMPLES, min(max(angle * 0.01, -0.3), 0.3), 0)
      });
  }
