tulgey_component: 1
name: Paint gun
about: Pick it up, point it and press. A tool that is only a script.
kind: group
at: [0, 1.1, 0]
rotation: [0, 0.707, 0, 0.707]
size: [0.1, 0.26, 0.3]
children:
  - { name: barrel, kind: cylinder, at: [0, 0, 0.06], rotation: [0.707, 0, 0, 0.707], size: [0.045, 0.24, 0.045], color: "#c9ccd6", material: metal, solid: false }
  - { name: handle, at: [0, -0.07, -0.03], size: [0.035, 0.12, 0.05], color: "#262a3d", solid: false }
  - { name: pot, kind: sphere, at: [0, 0.06, 0], size: [0.09, 0.09, 0.09], color: "#ec5fa5", material: glossy, solid: false }
script: |
  const paint = "rainbow";   // or a colour
  const width = 0.14;        // of a blot, in metres

  const MOST_BLOTS = 200;

  fn on_start() { this.blots = []; this.hue = 330; }

  fn on_trigger(e) { this.firing = true; this.on_aim(e); sound("splash"); }
  fn on_untrigger() { this.firing = false; }

  fn on_aim(e) {
      if this.firing != true { return; }
      let hit = cast(e.at, e.toward, 30);
      if hit == () { return; }
      this.hue += 6;
      let color = if paint == "rainbow" { hue(this.hue) } else { paint };
      me.part("pot").color = color;
      this.blots.push(blot(hit, color));
      if this.blots.len() > MOST_BLOTS { this.blots.shift().remove(); }
  }

  // On a thing that may move, a blot is a part of it.
  fn blot(hit, color) {
      let look = #{ size: vec(width, width, 0.02), color: color, solid: false, at: hit.at };
      let whole = hit.thing?.root;
      if whole != () && !whole.locked && (whole.physics || whole.state != ()) {
          look.parent = hit.thing;
          look.at = hit.thing.to_own(hit.at);
      }
      let blot = create("sphere", look);
      blot.face(hit.at + hit.normal);
      blot
  }
