//! Limits how often one client may ask for costly work.

use std::collections::HashMap;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use axum::http::StatusCode;

use super::Problem;

const MINUTE: Duration = Duration::from_secs(60);
const MOST_CLIENTS: usize = 100_000;

pub struct RateLimit {
    per_minute: u32,
    /// When each client's allowance will be whole again.
    whole_at: Mutex<HashMap<IpAddr, Instant>>,
}

impl RateLimit {
    pub fn new(per_minute: u32) -> Self {
        Self { per_minute, whole_at: Mutex::default() }
    }

    /// A minute's allowance may be spent at once, and comes back evenly.
    pub fn spend(&self, client: IpAddr, now: Instant) -> Result<(), Problem> {
        let Some(cost) = MINUTE.checked_div(self.per_minute) else { return Ok(()) };
        let mut clients = self.whole_at.lock().unwrap_or_else(PoisonError::into_inner);
        if clients.len() >= MOST_CLIENTS {
            clients.clear();
        }
        let whole_at = clients.entry(network(client)).or_insert(now);
        let later = now.max(*whole_at) + cost;
        if later > now + MINUTE {
            let message = format!(
                "This server takes {} searches, runs and new links a minute from one address. \
                 Try again in a few seconds.",
                self.per_minute
            );
            return Err(Problem::new(StatusCode::TOO_MANY_REQUESTS, "rate-limit", message));
        }
        *whole_at = later;
        Ok(())
    }
}

/// One IPv6 client has a whole /64 to choose addresses from.
fn network(client: IpAddr) -> IpAddr {
    match client.to_canonical() {
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
        address => address,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_allowance_is_spent_by_one_client_and_comes_back_evenly() {
        let (limit, start) = (RateLimit::new(3), Instant::now());
        let admits = |client: &str, seconds| {
            limit.spend(client.parse().unwrap(), start + Duration::from_secs(seconds)).is_ok()
        };
        assert_eq!([0; 4].map(|at| admits("2001:db8::1", at)), [true, true, true, false]);
        assert!(!admits("2001:db8::2", 0));
        assert!(admits("192.0.2.1", 0));
        assert_eq!([19, 20, 20].map(|at| admits("2001:db8::1", at)), [false, true, false]);
    }
}
