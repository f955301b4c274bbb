tulgey_component: 1
name: Dice
about: Press the table to roll them, or throw them by hand.
kind: group
at: [0, 0.8, 0]
size: [0.9, 0.1, 0.7]
children:
  - { name: cloth, kind: box, size: [0.9, 0.06, 0.7], color: "#147a76" }
  - { name: leg, kind: cylinder, at: [0, -0.41, 0], size: [0.14, 0.78, 0.14], color: "#8a5c3e" }
  - { name: rim, kind: box, at: [0, 0.05, 0.37], size: [0.98, 0.16, 0.04], color: "#8a5c3e" }
  - { name: rim, kind: box, at: [0.47, 0.05, 0], size: [0.04, 0.16, 0.7], color: "#8a5c3e" }
  - { name: rim, kind: box, at: [-0.47, 0.05, 0], size: [0.04, 0.16, 0.7], color: "#8a5c3e" }
  - { name: back, kind: box, at: [0, 0.17, -0.37], size: [0.98, 0.4, 0.04], color: "#262a3d" }
  - { name: total, kind: label, at: [0, 0.24, -0.345], size: [0.86, 0.16, 0.002], text: Press to roll }
script: |
  const count = 2;   // of dice, from 1 to 6

  const SIDE = 0.08;
  // Each face's number, and the way that it faces.
  const FACES = [
      [1, vec(0, 1, 0)], [2, vec(1, 0, 0)], [3, vec(0, 0, 1)],
      [6, vec(0, -1, 0)], [5, vec(-1, 0, 0)], [4, vec(0, 0, -1)],
  ];

  fn on_start() { this.dice = []; this.on_edit(); }

  fn on_edit() {
      for die in this.dice { die.remove(); }
      this.dice = [];
      for i in 0..to_int(min(max(count, 1), 6)) {
          this.dice.push(make_die(me.to_space(vec(i * 0.12 - 0.3, 0.08, 0))));
      }
      future(200, "watch");
  }

  fn make_die(at) {
      let die = create("box", #{
          name: "die", at: at, size: SIDE, color: "white", physics: true, bounce: 0.3,
      });
      for face in FACES {
          let n = face[0];
          let out = face[1];
          let a = vec(out.y, out.z, out.x) * SIDE * 0.26;
          let b = vec(out.z, out.x, out.y) * SIDE * 0.26;
          let pips = if n % 2 == 1 { [a * 0] } else { [] };
          if n > 1 { pips += [a + b, -a - b]; }
          if n > 3 { pips += [a - b, b - a]; }
          if n > 5 { pips += [a, -a]; }
          for pip in pips {
              create("sphere", #{
                  parent: die, at: pip + out * SIDE * 0.43,
                  size: SIDE * 0.24, color: "black", solid: false,
              });
          }
      }
      die
  }

  fn on_press() {
      let x = -0.3;
      for die in this.dice.filter(|die| die.exists) {
          die.at = me.to_space(vec(x, 0.25, 0.15));
          die.rotation = vec(random(0, 359), random(0, 359), random(0, 359));
          die.velocity = me.forward * -0.6;
          die.spin = vec(random(-900, 900), random(-900, 900), random(-900, 900));
          x += 0.12;
      }
  }

  fn top_of(die) {
      for face in FACES {
          if (die.to_space(face[1]) - die.position).y > 0.98 { return face[0]; }
      }
      0
  }

  fn watch() {
      future(200, "watch");
      let dice = this.dice.filter(|die| die.exists);
      if dice.some(|die| die.spin.length() > 20 || die.holder != ()) {
          this.rolling = true;
          me.part("total").text = "…";
      } else if this.rolling == true {
          let leaning = dice.find(|die| top_of(die) == 0);
          if leaning != () {
              leaning.set(#{ velocity: vec(0, 1.2, 0), spin: vec(random(-600, 600), 0, 400) });
              return;
          }
          this.rolling = false;
          this.total = dice.reduce(|sum, die| sum + top_of(die), 0);
          me.part("total").text = this.total;
          publish("rolled", this.total);
          signal("rolled", this.total);
      }
  }
