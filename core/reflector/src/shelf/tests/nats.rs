//! NATS nodes on a loopback address of their own. The end-to-end tests compile this file too.

#![allow(dead_code, reason = "each test binary that includes this uses a part")]

use std::io::Write;
use std::net::{Ipv4Addr, TcpStream};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU8, Ordering};
use std::time::{Duration, Instant};

use tempfile::TempDir;

/// The whole response to an HTTP request.
pub(crate) fn try_get(address: &str, path: &str) -> std::io::Result<String> {
    let mut stream = TcpStream::connect(address)?;
    write!(stream, "GET {path} HTTP/1.0\r\n\r\n")?;
    std::io::read_to_string(stream)
}

pub(crate) struct Cluster {
    ip: Ipv4Addr,
    nodes: Vec<Child>,
    folder: TempDir,
}

impl Cluster {
    /// With the settings that `docs/hosting.md` asks for.
    ///
    /// Now and then nats-server 2.10.27 leaves out for good one of several new nodes that start at
    /// the same moment, as its route to the others works one way only. Such a cluster is replaced.
    pub(crate) fn start(count: usize) -> Self {
        let mut tries = std::iter::repeat_with(|| Self::launch(count)).take(5);
        tries.find(Self::forms).expect("The NATS nodes have not formed a cluster.")
    }

    fn launch(count: usize) -> Self {
        static CLUSTERS: AtomicU8 = AtomicU8::new(1);
        let [low, high, ..] = std::process::id().to_le_bytes();
        let ip = Ipv4Addr::new(127, high | 1, low, CLUSTERS.fetch_add(1, Ordering::Relaxed));
        let mut cluster = Self { ip, nodes: Vec::new(), folder: tempfile::tempdir().unwrap() };
        let routes: Vec<_> = (0..count).map(|it| format!("nats://{ip}:{}", 6222 + it)).collect();
        for node in 0..count {
            let (store, address) =
                (cluster.folder.path().join(node.to_string()), cluster.address(node));
            let mut config = format!(
                "server_name: n{node}\nlisten: {address}\nhttp: {ip}:{}\njetstream {{ store_dir: {store:?}, sync_interval: always }}\n",
                8222 + node
            );
            if count > 1 {
                config += &format!(
                    "cluster {{ name: test, listen: {ip}:{}, routes: {routes:?} }}",
                    6222 + node
                );
            }
            std::fs::write(store.with_extension("conf"), config).unwrap();
            let mut command =
                Command::new(Path::new(env!("CARGO_MANIFEST_DIR")).join("../../tests/nats-server"));
            command.arg("--config").arg(store.with_extension("conf")).stderr(Stdio::null());
            cluster.nodes.push(command.spawn().unwrap());
        }
        let until = Instant::now() + Duration::from_secs(120);
        while (0..count).any(|node| TcpStream::connect(cluster.address(node)).is_err()) {
            assert!(
                Instant::now() < until,
                "NATS has not started, so try tests/nats-server --version."
            );
            std::thread::sleep(Duration::from_millis(20));
        }
        cluster
    }

    /// Whether a leader soon hears from every other node.
    fn forms(&self) -> bool {
        let others = self.nodes.len() - 1;
        let until = Instant::now() + Duration::from_secs(20);
        while !(0..=others).any(|node| self.followers(node).is_ok_and(|it| it == others)) {
            if Instant::now() > until {
                return false;
            }
            std::thread::sleep(Duration::from_millis(100));
        }
        true
    }

    /// Only the leader lists any.
    fn followers(&self, node: usize) -> std::io::Result<usize> {
        Ok(try_get(&self.monitor(node), "/jsz")?.matches(r#""current": true"#).count())
    }

    pub(crate) fn address(&self, node: usize) -> String {
        format!("{}:{}", self.ip, 4222 + node)
    }

    pub(crate) fn monitor(&self, node: usize) -> String {
        format!("{}:{}", self.ip, 8222 + node)
    }

    pub(crate) fn url(&self) -> String {
        (0..self.nodes.len())
            .map(|it| format!("nats://{}", self.address(it)))
            .collect::<Vec<_>>()
            .join(",")
    }

    pub(crate) fn kill(&mut self, node: usize) {
        _ = self.nodes[node].kill();
        _ = self.nodes[node].wait();
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        (0..self.nodes.len()).for_each(|node| self.kill(node));
    }
}
