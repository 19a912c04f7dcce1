//! An HTTP client that sends exactly what it is given.

use std::io::{self, Read, Write};
use std::net::TcpStream;

use serde_json::Value;

#[derive(Clone)]
pub struct Client {
    pub address: String,
}

#[derive(Debug)]
pub struct Response {
    pub status: u16,
    head: String,
    pub body: String,
}

impl Client {
    pub fn get(&self, path: &str) -> Response {
        self.send("GET", path, &[], "").unwrap()
    }

    pub fn post(&self, path: &str, body: &Value) -> Response {
        self.try_post(path, body).unwrap()
    }

    pub fn try_post(&self, path: &str, body: &Value) -> io::Result<Response> {
        self.send("POST", path, &[], &body.to_string())
    }

    pub fn send(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &str,
    ) -> io::Result<Response> {
        let mut stream = self.begin(method, path, headers, body.len())?;
        stream.write_all(body.as_bytes())?;
        Response::read(stream)
    }

    /// Sends a request up to its body. `headers` take the place of the usual ones.
    pub fn begin(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        length: usize,
    ) -> io::Result<TcpStream> {
        let length = length.to_string();
        let usual = [
            ("Host", &*self.address),
            ("Connection", "close"),
            ("Content-Type", "application/json"),
            ("Content-Length", &length),
        ];
        let kept = usual.iter().filter(|(name, _)| headers.iter().all(|(given, _)| given != name));
        let lines: String =
            kept.chain(headers).map(|(name, value)| format!("{name}: {value}\r\n")).collect();
        let mut stream = TcpStream::connect(&self.address)?;
        stream.set_nodelay(true)?;
        stream.write_all(format!("{method} {path} HTTP/1.1\r\n{lines}\r\n").as_bytes())?;
        Ok(stream)
    }
}

impl Response {
    pub fn read(mut stream: TcpStream) -> io::Result<Self> {
        let mut bytes = Vec::new();
        stream.read_to_end(&mut bytes)?;
        let text = String::from_utf8_lossy(&bytes);
        let (head, body) = text.split_once("\r\n\r\n").ok_or(io::ErrorKind::UnexpectedEof)?;
        let status = head.split(' ').nth(1).unwrap().parse().unwrap();
        Ok(Self { status, head: head.to_owned(), body: body.to_owned() })
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.head.lines().find_map(|line| line.strip_prefix(name)?.strip_prefix(": "))
    }

    /// The body of a success.
    #[track_caller]
    pub fn text(self) -> String {
        assert_eq!(self.status, 200, "{}", self.body);
        self.body
    }

    #[track_caller]
    pub fn json(self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    /// The status and the code of a refusal.
    #[track_caller]
    pub fn refusal(self) -> String {
        let body: Value = serde_json::from_str(&self.body).expect(&self.body);
        format!("{} {}", self.status, body["error"]["code"].as_str().expect(&self.body))
    }
}

/// For a path or a query string.
pub fn encode(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'/' | b'.' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    text.bytes().map(escape).collect()
}
