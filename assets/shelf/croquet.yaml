tulgey_component: 1
name: Croquet
about: Knock a ball through hoops 1, 2 and 3. Stand behind it and press it, longer for harder, or swing the mallet.
kind: group
at: [0, 0.2, -1.5]
size: [3, 0.4, 4]
children:
  - { name: leg, at: [0, 0.3, -2.24], size: [0.08, 1, 0.04], color: "#8a5c3e" }
  - name: board
    kind: box
    at: [0, 1.2, -2.2]
    size: [1.7, 1, 0.04]
    color: "#262a3d"
    children:
      - { name: score, kind: label, at: [0, 0.22, 0.022], size: [1.6, 0.44, 0.002] }
      - { name: best, kind: label, at: [0, -0.26, 0.022], size: [1.5, 0.36, 0.002], color: "#faba3c" }
  - name: hoop 1
    at: [-0.8, 0, 0.6]
    children:
      - { kind: cylinder, at: [-0.22, 0, 0], size: [0.03, 0.4, 0.03], color: "#fbf1dc" }
      - { kind: cylinder, at: [0.22, 0, 0], size: [0.03, 0.4, 0.03], color: "#fbf1dc" }
      - { at: [0, 0.2, 0], size: [0.47, 0.03, 0.03], color: "#fbf1dc" }
      - { kind: label, at: [0, 0.32, 0], size: [0.2, 0.18, 0.002], text: "1" }
  - name: hoop 2
    at: [0, 0, -1.2]
    children:
      - { kind: cylinder, at: [-0.22, 0, 0], size: [0.03, 0.4, 0.03], color: "#fbf1dc" }
      - { kind: cylinder, at: [0.22, 0, 0], size: [0.03, 0.4, 0.03], color: "#fbf1dc" }
      - { at: [0, 0.2, 0], size: [0.47, 0.03, 0.03], color: "#fbf1dc" }
      - { kind: label, at: [0, 0.32, 0], size: [0.2, 0.18, 0.002], text: "2" }
  - name: hoop 3
    at: [0.9, 0, 0.2]
    children:
      - { kind: cylinder, at: [-0.22, 0, 0], size: [0.03, 0.4, 0.03], color: "#fbf1dc" }
      - { kind: cylinder, at: [0.22, 0, 0], size: [0.03, 0.4, 0.03], color: "#fbf1dc" }
      - { at: [0, 0.2, 0], size: [0.47, 0.03, 0.03], color: "#fbf1dc" }
      - { kind: label, at: [0, 0.32, 0], size: [0.2, 0.18, 0.002], text: "3" }
  - name: for each ball
    kind: group
    size: [0.01, 0.01, 0.01]
    script: |
      fn on_press(e) { this.since = now(); this.way = (e.toward * vec(1, 0, 1)).unit(); }

      fn on_release(e) {
          if !me.physics { return; }
          this.by = e.who.name;
          me.velocity = this.way * min(1 + (now() - this.since) / 400.0, 5);
          sound("clack");
      }
script: |
  const HOOPS = 3;

  fn on_start() {
      this.mallet = create("box", #{
          name: "mallet", at: me.to_space(vec(-1.3, -0.13, 1.6)),
          size: vec(0.3, 0.12, 0.12), color: "brown", physics: true,
      });
      create("cylinder", #{
          parent: this.mallet, at: vec(0, 0.5, 0),
          size: vec(0.035, 0.9, 0.035), color: "#ce9a60",
      });
      this.players = [];
      this.begin();
      future(50, "watch");
  }

  // A press on the board starts again.
  fn on_press(e) {
      if e.part.name in ["board", "score", "best"] { this.begin(); }
  }

  fn begin() {
      for player in this.players { player.ball.remove(); }
      this.players = ["red", "blue"].map(|color, i| {
          let at = vec(-0.9 + 0.25 * i, -0.11, 1.6);
          let ball = create("sphere", #{
              name: `${color} ball`, at: me.to_space(at),
              size: 0.16, color: color, physics: true,
              script: me.part("for each ball"),
          });
          #{ ball: ball, name: color, at: at, hoops: 0, strokes: 0, speed: 0 }
      });
      this.winner = ();
      this.show();
  }

  fn watch() {
      future(50, "watch");
      for i in 0..this.players.len() {
          if this.winner == () && this.players[i].ball.exists { this.follow(i); }
      }
      this.show();
  }

  fn follow(i) {
      let p = this.players[i];
      let at = me.to_own(p.ball.position);
      let speed = (p.ball.velocity * vec(1, 0, 1)).length();
      if p.ball.holder != () {
          // It has to come to rest before the next stroke.
          p.speed = 1;
          speed = 1;
      } else if speed > 0.3 && p.speed < 0.1 {
          p.strokes += 1;
          p.name = p.ball.state.by ?? p.name;
          if this.mallet.exists { p.name = this.mallet.holder?.name ?? p.name; }
      }
      if speed > 0.3 || speed < 0.1 { p.speed = speed; }
      // A ball that is carried through a hoop doesn't count.
      let hoop = me.part(`hoop ${p.hoops + 1}`).at;
      if p.ball.holder == () && is_through(p.at - hoop, at - hoop) {
          p.hoops += 1;
          chime(p.hoops * 4);
      }
      if p.hoops == HOOPS {
          this.winner = p.name;
          signal("score", p.name, p.strokes);
      }
      p.at = at;
      this.players[i] = p;
  }

  fn is_through(from, to) {
      if (from.z < 0) == (to.z < 0) { return false; }
      let at = from + (to - from) * from.z / (from.z - to.z);
      abs(at.x) < 0.2 && at.y < 0.2
  }

  fn show() {
      let text = if this.winner == () { "Croquet" } else { `${this.winner} wins!` };
      for p in this.players {
          text += `${"\n"}${p.name}: hoops ${p.hoops} of ${HOOPS}, strokes ${p.strokes}`;
      }
      me.part("score").text = text;
  }

  // A program outside sends this. See docs/scripts.md.
  fn on_best(scores) {
      let text = "Fewest strokes";
      for score in scores { text += `${"\n"}${score.name}: ${score.strokes}`; }
      me.part("best").text = text;
  }
