//! Servers that say exactly what a test tells them to.

use std::io::{Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::mpsc;

use super::*;

/// Gives the first connection these bytes, and hands it over.
fn serve(bytes: Vec<u8>) -> (u16, mpsc::Receiver<TcpStream>) {
    let (listener, (give, given)) = (TcpListener::bind("127.0.0.1:0").unwrap(), mpsc::channel());
    let port = listener.local_addr().unwrap().port();
    std::thread::spawn(move || {
        let (mut stream, _) = listener.accept().unwrap();
        stream.set_read_timeout(Some(Duration::from_secs(60))).unwrap();
        stream.write_all(&bytes).unwrap();
        _ = give.send(stream);
    });
    (port, given)
}

fn words(words: &[u16]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_be_bytes()).collect()
}

/// A handshake with no password.
fn opening(width: u16, height: u16) -> Vec<u8> {
    let format = [32, 24, 0, 1, 0, 255, 0, 255, 0, 255, 16, 8, 0, 0, 0, 0];
    [&b"RFB 003.008\n\x01\x01\0\0\0\0"[..], &words(&[width, height]), &format, &[0; 4]].concat()
}

fn update(rect: [u16; 4], encoding: i32, body: &[u8]) -> Vec<u8> {
    [&[0, 0, 0, 1], &words(&rect)[..], &encoding.to_be_bytes(), body].concat()
}

fn filled(width: u16, height: u16, shade: u8) -> Vec<u8> {
    update([0, 0, width, height], 0, &vec![shade; usize::from(width) * usize::from(height) * 4])
}

fn resized(width: u16, height: u16) -> Vec<u8> {
    update([0, 0, width, height], -223, &[])
}

/// The client's next key or pointer message.
fn next_input(stream: &mut TcpStream) -> Vec<u8> {
    let mut read = |length| {
        let mut bytes = vec![0; length];
        stream.read_exact(&mut bytes).unwrap();
        bytes
    };
    loop {
        match read(1)[0] {
            b'R' => _ = read(13),
            0 => _ = read(19),
            2 => {
                let count = read(3)[2];
                read(4 * usize::from(count));
            }
            3 => _ = read(9),
            4 => return [vec![4], read(7)].concat(),
            5 => return [vec![5], read(5)].concat(),
            other => panic!("{other}"),
        }
    }
}

#[test]
fn a_server_that_is_absent_odd_or_hostile_ends_the_sharing_with_the_cause() {
    let room = Room::new();
    let after_opening = |bytes: Vec<u8>| [opening(100, 100), bytes].concat();
    for (bytes, words) in [
        (b"SSH-2.0-OpenSSH\r\n".to_vec(), "not a VNC server"),
        (b"RFB 003.008\n\x01\x13".to_vec(), "kind of sign-in"),
        (b"RFB 003.008\n\0\0\0\0\x05busy\n".to_vec(), "refused (busy )"),
        (b"RFB 003.008\n\0\xff\xff\xff\xff".to_vec(), "refused"),
        (opening(0, 10), "limit of 4096"),
        (opening(4097, 10), "limit of 4096"),
        (opening(65535, 65535), "limit of 4096"),
        (after_opening(resized(5000, 10)), "limit of 4096"),
        (after_opening(update([90, 0, 65535, 65535], 0, &[])), "faulty"),
        (after_opening(update([0, 0, 10, 10], 1, &[255; 4])), "faulty"),
        (after_opening(update([0, 0, 10, 10], 16, &[255; 4])), "faulty"),
        (after_opening(update([0, 0, 10, 10], 16, &[0, 0, 0, 3, 1, 2, 3])), "faulty"),
        (after_opening(vec![3, 0, 0, 0, 255, 255, 255, 255]), "faulty"),
    ] {
        let (port, _stream) = serve(bytes);
        assert_ends(&room.share(port, None), words);
    }

    // The port of a connection's own end is taken, and nobody listens on it.
    let (port, _stream) = serve(Vec::new());
    let taken = TcpStream::connect(("127.0.0.1", port)).unwrap();
    assert_ends(&room.share(taken.local_addr().unwrap().port(), None), "Nobody answers");
    assert_ends(&Sharing::start(room.sharer.casts(), 0, "my desk", None), "not a VNC address");
}

#[test]
fn present_and_later_watchers_follow_a_resize_and_a_new_sharing() {
    let room = Room::new();
    let (port, stream) = serve([opening(700, 600), filled(700, 600, 10)].concat());
    let (sharing, mut stream) = (room.share(port, None), stream.recv().unwrap());
    let (early, _client) = room.watch(Role::Viewer);
    assert!(pixels(early.picture()) == vec![[10, 10, 10, 255]; 700 * 600]);
    assert_eq!(early.picture().unwrap().tiles.len(), 4);

    stream.write_all(&[resized(130, 70), filled(130, 70, 20)].concat()).unwrap();
    let resized = vec![[20, 20, 20, 255]; 130 * 70];
    wait_until("the new size", || pixels(early.picture()) == resized);
    assert!(pixels(room.watch(Role::Viewer).0.picture()) == resized);
    wait_until("the sharer's", || sharing.state() == State::Live { pixels: [130, 70] });

    drop(stream);
    assert_ends(&sharing, "closed the connection");
    wait_until("the end", || early.state() == State::Connecting);
    let (port, _stream) = serve([opening(10, 10), filled(10, 10, 30)].concat());
    let _sharing = room.share(port, None);
    wait_until("the new sharing", || early.state() == State::Live { pixels: [10, 10] });
}

#[test]
fn what_a_watcher_holds_is_let_go_when_that_is_withdrawn_or_they_go() {
    let room = Room::new();
    let (port, stream) = serve([opening(200, 100), filled(200, 100, 0)].concat());
    let (sharing, mut stream) = (room.share(port, None), stream.recv().unwrap());
    let (ben, _client) = room.watch(Role::Visitor);
    let mut ben = Some(ben);
    for is_withdrawn in [true, false] {
        sharing.allow(true);
        ben.as_ref().unwrap().input(Input::Key { keysym: keysym('a'), is_down: true });
        ben.as_ref().unwrap().input(Input::Pointer { at: [0.5, f32::INFINITY], buttons: 1 });
        assert_eq!(next_input(&mut stream), [4, 1, 0, 0, 0, 0, 0, b'a']);
        assert_eq!(next_input(&mut stream), [5, 1, 0, 100, 0, 99]);
        if is_withdrawn {
            sharing.allow(false)
        } else {
            ben = None
        }
        assert_eq!(next_input(&mut stream), [4, 0, 0, 0, 0, 0, 0, b'a']);
        assert_eq!(next_input(&mut stream), [5, 0, 0, 100, 0, 99]);
    }
}
