//! gRPC errors in the words of grpc-go, which a kubelet passes on to users.

use std::path::Path;

use fauxlet_formats::ErrorCode;
use tonic::{Code, Status};

/// How much is kept of a text that a plugin chose.
const MAX_TEXT_BYTES: usize = 4096;

/// The start of `text`.
pub fn clip(text: &str) -> &str {
    &text[..text.floor_char_boundary(MAX_TEXT_BYTES)]
}

/// What Go prints for the error of a call.
pub fn text(status: &Status) -> String {
    let code: &str = ErrorCode::from_repr(status.code().into())
        .unwrap_or_default()
        .into();
    format!("rpc error: code = {code} desc = {}", clip(status.message()))
}

/// Rewords an error that tonic made up. One that the plugin sent stays as it is.
pub fn reword(status: Status) -> Status {
    const TOO_LARGE: &str = "Error, decoded message length too large: found ";
    const UNREADABLE: &str = "failed to decode Protobuf message";
    let message = status.message();
    match (status.code(), message.strip_prefix(TOO_LARGE)) {
        (Code::OutOfRange, Some(rest)) => {
            let size = rest.split(' ').next().unwrap_or_default();
            let message = format!("grpc: received message larger than max ({size} vs. 4194304)");
            Status::resource_exhausted(message)
        }
        (Code::Internal, _) if message.starts_with(UNREADABLE) => Status::internal(format!(
            "grpc: failed to unmarshal the received message: {message}"
        )),
        _ => status,
    }
}

pub fn connection_lost() -> Status {
    Status::unavailable("error reading from server: EOF")
}

pub fn canceled() -> Status {
    Status::cancelled("context canceled")
}

pub fn deadline_exceeded() -> Status {
    Status::deadline_exceeded("context deadline exceeded")
}

/// The error of a call to a socket that cannot be dialled.
pub fn unreachable(socket: &Path, cause: &str) -> Status {
    Status::unavailable(format!(
        "connection error: desc = \"transport: Error while dialing: dial unix {}: connect: {cause}\"",
        socket.display()
    ))
}
