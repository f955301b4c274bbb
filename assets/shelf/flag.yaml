tulgey_component: 1
name: Flag
about: It waves in the wind. A mesh whose points a script moves.
kind: cylinder
at: [0, 1.4, 0]
size: [0.06, 2.8, 0.06]
color: "#fbf1dc"
children:
  - { name: knob, kind: sphere, at: [0, 1.44, 0], size: [0.12, 0.12, 0.12], color: "#faba3c", material: metal }
script: |
  const wind = 1.0;      // 0 is a calm, and 3 is a gale
  const cloth = "red";   // a colour
  const span = 1.2;      // in metres

  const ACROSS = 12;
  const DOWN = 6;

  fn on_start() {
      this.cloth = create("mesh", #{
          parent: me,
          at: vec(0.03, 1.35, 0),
          points: shape(0.0),
          triangles: grid(ACROSS, DOWN),
      });
      this.phase = 0.0;
      this.wave();
  }

  fn wave() {
      this.phase += 0.12 + 0.1 * wind;
      this.cloth.points = shape(this.phase);
      this.cloth.color = cloth;
      future(40, "wave");
  }

  // A wave runs from the pole. In a calm, the end hangs down.
  fn shape(phase) {
      let droop = 1.3 / (1 + 4 * wind * wind);
      let points = [];
      for row in 0..DOWN {
          for column in 0..ACROSS {
              let out = span * column / (ACROSS - 1);
              let swell = sin(out * 6 - phase + row * 0.35);
              let drop = row * span * 0.12 + out * sin(droop);
              points.push(vec(out * cos(droop), -drop, swell * out * 0.12));
          }
      }
      points
  }
