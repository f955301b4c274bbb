//! `/metrics` for Prometheus, and `/health`.

use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

use prometheus_client::metrics::counter::ConstCounter;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::registry::Registry;
use tiny_http::{Header, Response, Server};
use tulgey_reflector::Stats;

const OPEN_METRICS: &str = "application/openmetrics-text; version=1.0.0; charset=utf-8";

fn page(stats: &Stats) -> String {
    let (mut registry, mut text) = (Registry::with_prefix("tulgey"), String::new());
    for (name, meaning, value) in stats.gauges() {
        registry.register(name, meaning, ConstGauge::new(value));
    }
    for (name, meaning, count) in [
        ("entries", "Journal entries that were ordered or mirrored", &stats.entries),
        ("failed_writes", "Writes that the store has refused", &stats.failed_writes),
    ] {
        registry.register(name, meaning, ConstCounter::new(count.load(Relaxed)));
    }
    _ = prometheus_client::encoding::text::encode(&mut text, &registry);
    text
}

pub(crate) fn serve(address: SocketAddr, stats: Arc<Stats>) -> Result<(), String> {
    let server = Server::http(address)
        .map_err(|why| format!("Metrics can't be served on {address} ({why}), so choose another address with --metrics."))?;
    log::info!("Metrics are at http://{}/metrics", server.server_addr());
    std::thread::spawn(move || {
        for request in server.incoming_requests() {
            let (status, kind, text) = match (request.url().split('?').next(), stats.ailment()) {
                (Some("/metrics"), _) => (200, OPEN_METRICS, page(&stats)),
                (Some("/health"), None) => (200, "text/plain", "ok\n".into()),
                (Some("/health"), Some(why)) => (503, "text/plain", format!("{why}\n")),
                _ => (404, "text/plain", "There are /metrics and /health.\n".into()),
            };
            let kind = Header::from_bytes("Content-Type", kind).expect("it is ASCII");
            _ = request
                .respond(Response::from_string(text).with_status_code(status).with_header(kind));
        }
    });
    Ok(())
}
