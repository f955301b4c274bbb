//! Against TigerVNC, with an xterm on it. Debian's packages are `tigervnc-standalone-server`,
//! `xterm` and `xfonts-base`.

use std::fs;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::os::fd::OwnedFd;
use std::process::{Child, Command, Stdio};

use super::*;

const PASSWORD: &str = "password";
/// The same, as VNC keeps it in a file.
const OBSCURED: [u8; 8] = [0xdb, 0xd8, 0x3c, 0xfd, 0x72, 0x7a, 0x14, 0x58];
const INK: [u8; 4] = [255, 0, 0, 255];
const PAPER: [u8; 4] = [0, 0, 255, 255];

struct Running(Child);

impl Drop for Running {
    /// Asked nicely, an X server removes its socket.
    fn drop(&mut self) {
        _ = Command::new("sh").arg("-c").arg(format!("kill {}", self.0.id())).status();
        _ = self.0.wait();
    }
}

struct Desktop {
    port: u16,
    _xterm: Running,
    _server: Running,
    folder: TempDir,
}

impl Desktop {
    fn start(security: &str) -> Self {
        let folder = TempDir::new().unwrap();
        fs::write(folder.path().join("password"), OBSCURED).unwrap();
        // Handing it the socket leaves no moment in which another test could take the port.
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let port = listener.local_addr().unwrap().port();
        let arguments = "-inetd -localhost -nolisten tcp -displayfd 9 -geometry 640x400 -depth 24";
        let script = format!(
            "exec Xtigervnc {arguments} -SecurityTypes {security} -PasswordFile password 9>&1 >&2"
        );
        let mut server = Command::new("sh");
        server.args(["-c", &script]).current_dir(&folder).stdin(OwnedFd::from(listener));
        let mut server =
            Running(server.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap());
        let mut display = String::new();
        BufReader::new(server.0.stdout.take().unwrap()).read_line(&mut display).unwrap();
        assert!(!display.is_empty(), "Xtigervnc didn't start: install tigervnc-standalone-server.");

        let mut xterm = Command::new("xterm");
        xterm.args(["-display", &format!(":{}", display.trim()), "-geometry", "200x60+0+0"]);
        // With its cursor hidden, only letters are in the colour of the ink.
        xterm.args(["-fg", "red", "-bg", "blue", "-ms", "white", "-e", "sh", "-c"]);
        xterm.arg(r"printf '\033[?25l'; exec cat >typed").current_dir(&folder);
        let xterm = Running(xterm.stderr(Stdio::null()).spawn().expect("xterm is installed"));
        Self { port, _xterm: xterm, _server: server, folder }
    }

    fn typed(&self) -> String {
        fs::read_to_string(self.folder.path().join("typed")).unwrap_or_default()
    }
}

fn typing(text: &str) -> impl Iterator<Item = Input> {
    let press = |it| [true, false].map(|is_down| Input::Key { keysym: keysym(it), is_down });
    // With no window manager, keys go to the window under the pointer.
    [Input::Pointer { at: [0.9, 0.9], buttons: 0 }].into_iter().chain(text.chars().flat_map(press))
}

fn count(watching: &Watching, colour: [u8; 4]) -> usize {
    pixels(watching.picture()).into_iter().filter(|pixel| *pixel == colour).count()
}

fn wait_for_blank_xterm(desktop: &Desktop, watching: &Watching) {
    wait_until("the xterm", || desktop.folder.path().join("typed").exists());
    wait_until("its picture", || count(watching, PAPER) > 600 * 380 && count(watching, INK) == 0);
}

#[test]
fn text_that_a_second_person_types_appears_for_a_third_but_only_once_it_is_allowed() {
    let (desktop, room) = (Desktop::start("None"), Room::new());
    let sharing = room.share(desktop.port, None);
    let [(ben, _ben), (cleo, _cleo)] = [Role::Visitor, Role::Viewer].map(|role| room.watch(role));
    wait_for_blank_xterm(&desktop, &cleo);
    wait_until("the sharer's picture", || sharing.state() == State::Live { pixels: [640, 400] });

    let refused = typing("forbidden\n").map(|input| ben.input(input)).count() as u64;
    wait_until("the refusals", || sharing.refused() == refused);
    typing("\n").for_each(|input| sharing.input(input));
    wait_until("the sharer's line", || desktop.typed().ends_with('\n'));
    assert_eq!((desktop.typed().as_str(), count(&cleo, INK)), ("\n", 0));
    let before = cleo.picture().unwrap();

    sharing.allow(true);
    typing("a viewer\n").for_each(|input| cleo.input(input));
    typing("Hello, world!\n").for_each(|input| ben.input(input));
    wait_until("the line", || desktop.typed().matches('\n').count() == 2);
    assert_eq!(desktop.typed(), "\nHello, world!\n");
    wait_until("the letters", || count(&cleo, INK) > 100);
    assert_ne!(cleo.picture().unwrap().tiles[0], before.tiles[0]);

    let (late, _late) = room.watch(Role::Viewer);
    wait_until("one picture for all", || {
        [late.picture(), cleo.picture()].map(pixels) == [(); 2].map(|()| pixels(sharing.picture()))
    });
}

#[test]
fn a_password_is_asked_for_and_checked() {
    let (desktop, room) = (Desktop::start("VncAuth"), Room::new());
    assert_ends(&room.share(desktop.port, None), "asks for a password");
    assert_ends(&room.share(desktop.port, Some("guess")), "didn't accept the password");
    let sharing = room.share(desktop.port, Some(PASSWORD));
    wait_for_blank_xterm(&desktop, &room.watch(Role::Viewer).0);
    drop(desktop);
    assert_ends(&sharing, "closed the connection");
}
