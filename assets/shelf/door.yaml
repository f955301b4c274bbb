tulgey_component: 1
name: Door
about: It opens as someone comes near, or when it is pressed.
kind: group
at: [0, 1.1, -0.8]
size: [1.3, 2.2, 0.16]
children:
  - { name: post, at: [-0.58, 0, 0], size: [0.12, 2.2, 0.16], color: "#fbf1dc" }
  - { name: post, at: [0.58, 0, 0], size: [0.12, 2.2, 0.16], color: "#fbf1dc" }
  - { name: lintel, at: [0, 1.16, 0], size: [1.4, 0.12, 0.2], color: "#fbf1dc" }
  - name: pivot
    at: [-0.5, 0, 0]
    children:
      - { name: leaf, at: [0.5, 0.01, 0], size: [1, 2.14, 0.05], color: "#2ab2aa" }
      - { name: knob, kind: sphere, at: [0.88, -0.05, 0], size: [0.07, 0.07, 0.17], color: "#faba3c", material: metal }
script: |
  const automatic = true;   // it opens for whoever comes near
  const angle = 100;        // in degrees
  const seconds = 0.7;

  fn on_start() { me.reach = 1.6; }

  fn on_near() { if automatic { this.on_open(); } }
  fn on_far() { if automatic && me.near.is_empty() { this.on_close(); } }
  fn on_press() { this.swing(this.open != true); }

  // Other scripts can send these two.
  fn on_open() { this.swing(true); }
  fn on_close() { this.swing(false); }

  fn swing(open) {
      if open == (this.open ?? false) { return; }
      this.open = open;
      let turn = vec(0, if open { angle } else { 0 }, 0);
      me.part("pivot").turn_to(turn, seconds * 1000);
      sound("knock");
  }
