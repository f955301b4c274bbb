tulgey_component: 1
name: Rover
about: Step on. Hold its buttons, or press it and drive with keys or a stick.
kind: group
at: [0, 0.3, -0.6]
rotation: [0, 1, 0, 0]
size: [1.5, 0.6, 2]
physics: true
carries: true
dials: { mass: 200, bounce: 0 }
children:
  - { name: deck, kind: box, size: [1.2, 0.14, 1.9], color: "#e8604c", material: glossy }
  - { name: post, kind: box, at: [0, 0.45, 0.85], size: [0.1, 0.8, 0.1], color: "#262a3d" }
  - { name: wheel, kind: sphere, at: [0.66, -0.06, 0.65], size: [0.48, 0.48, 0.48], color: "#262a3d" }
  - { name: wheel, kind: sphere, at: [-0.66, -0.06, 0.65], size: [0.48, 0.48, 0.48], color: "#262a3d" }
  - { name: wheel, kind: sphere, at: [0.66, -0.06, -0.65], size: [0.48, 0.48, 0.48], color: "#262a3d" }
  - { name: wheel, kind: sphere, at: [-0.66, -0.06, -0.65], size: [0.48, 0.48, 0.48], color: "#262a3d" }
  - { name: lamp, kind: light, at: [0, 0.6, 0.95], dials: { brightness: 0.6 } }
  - name: dashboard
    kind: box
    at: [0, 0.95, 0.82]
    rotation: [0, 0.924, 0.383, 0]
    size: [0.56, 0.4, 0.04]
    color: "#262a3d"
    solid: false
    children:
      - { name: up, kind: box, at: [0, 0.09, 0.03], size: [0.16, 0.16, 0.03], color: "#43a047", solid: false,
          children: [{ kind: label, at: [0, 0, 0.02], size: [0.14, 0.05, 0.002], text: Go }] }
      - { name: down, kind: box, at: [0, -0.09, 0.03], size: [0.16, 0.16, 0.03], color: "#b03a2e", solid: false,
          children: [{ kind: label, at: [0, 0, 0.02], size: [0.14, 0.05, 0.002], text: Back }] }
      - { name: left, kind: box, at: [-0.18, 0, 0.03], size: [0.16, 0.16, 0.03], color: "#1e63d8", solid: false,
          children: [{ kind: label, at: [0, 0, 0.02], size: [0.14, 0.05, 0.002], text: Left }] }
      - { name: right, kind: box, at: [0.18, 0, 0.03], size: [0.16, 0.16, 0.03], color: "#1e63d8", solid: false,
          children: [{ kind: label, at: [0, 0, 0.02], size: [0.14, 0.05, 0.002], text: Right }] }
script: |
  const speed = 2.5;     // in metres a second
  const steering = 50;   // in degrees a second

  const WAYS = #{
      up: vec(0, 0, 1), down: vec(0, 0, -1),
      left: vec(0, 1, 0), right: vec(0, -1, 0),
      w: vec(0, 0, 1), s: vec(0, 0, -1),
      a: vec(0, 1, 0), d: vec(0, -1, 0),
  };

  fn on_start() { this.held = #{}; }

  fn on_key(e) { this.hold(e.who, e.key); }
  fn on_key_up(e) { this.held.remove(e.who.id + e.key); }
  fn on_press(e) { this.hold(e.who, button(e.part)); }
  fn on_release(e) { this.held.remove(e.who.id + button(e.part)); }

  fn button(part) {
      if part.kind == "label" { part.parent.name } else { part.name }
  }

  fn hold(who, name) {
      if name !in WAYS { return; }
      this.held[who.id + name] = WAYS[name];
      cancel("drive");
      this.drive();
  }

  // Its wheels slide while it is driven, and grip when it stops.
  fn drive() {
      let wish = vec(0, 0, 0);
      for way in this.held.values() { wish += way; }
      let wanted = me.forward * speed * sign(wish.z);
      let change = (wanted - me.velocity) * 0.15;
      me.push(vec(change.x, 0, change.z) * me.mass);
      me.spin = vec(me.spin.x, steering * sign(wish.y), me.spin.z);
      if me.up.y < 0.3 { me.rotation = vec(0, me.rotation.y, 0); }
      me.friction = if this.held.is_empty() { 0.9 } else { 0 };
      if !this.held.is_empty() { future(50, "drive"); }
  }
