tulgey_component: 1
name: Clock
about: It keeps the island's time. Press its left for an hour more, its right for a minute.
kind: group
at: [0, 1.7, 0]
size: [0.8, 0.8, 0.12]
children:
  - { name: post, kind: box, at: [0, -1.02, -0.02], size: [0.1, 1.36, 0.08], color: "#8a5c3e" }
  - { name: case, kind: cylinder, rotation: [0.707, 0, 0, 0.707], size: [0.8, 0.1, 0.8], color: "#8a5c3e" }
  - { name: dial, kind: cylinder, at: [0, 0, 0.01], rotation: [0.707, 0, 0, 0.707], size: [0.72, 0.1, 0.72], color: "#fbf1dc" }
  - { name: hours, children: [{ at: [0, 0.08, 0.072], size: [0.04, 0.22, 0.008], color: "#262a3d", solid: false }] }
  - { name: minutes, children: [{ at: [0, 0.12, 0.082], size: [0.026, 0.32, 0.008], color: "#262a3d", solid: false }] }
  - { name: seconds, children: [{ at: [0, 0.11, 0.092], size: [0.01, 0.38, 0.008], color: "#e8604c", solid: false }] }
script: |
  const chimes = true;   // on the hour

  fn on_start() {
      for hour in 1..=12 {
          let angle = to_radians(hour * 30);
          create("label", #{
              parent: me, text: hour, color: "black",
              at: vec(sin(angle) * 0.28, cos(angle) * 0.28, 0.064),
              size: vec(0.12, 0.09, 0.002),
          });
      }
      this.ahead = (10 * 60 + 9) * 60 - now() / 1000;
      this.tick();
  }

  fn on_press(e) {
      this.ahead += if me.to_own(e.at).x < 0 { 3600 } else { 60 };
      this.show();
  }

  // A program outside can tell it the real time.
  fn on_set(hour, minute) {
      this.ahead = (hour * 60 + minute) * 60 - now() / 1000;
      this.show();
  }

  fn show() {
      let seconds = now() / 1000 + this.ahead;
      for hand in [["hours", 43200], ["minutes", 3600], ["seconds", 60]] {
          let share = seconds % hand[1] / to_float(hand[1]);
          me.part(hand[0]).rotation = vec(0, 0, -360 * share);
      }
      seconds
  }

  fn tick() {
      if this.show() % 3600 == 0 && chimes { chime(-5); }
      future(1000 - now() % 1000, "tick");
  }
