//! Reading standard input without waiting for ever: some hosts never close it.

use std::io;
use std::time::Duration;

pub use imp::Input;

#[cfg(unix)]
mod imp {
    use rustix::event::{PollFd, PollFlags, Timespec, poll};
    use rustix::io::{read, retry_on_intr};
    use rustix::stdio::stdin;

    use super::{Duration, io};

    #[derive(Debug)]
    pub struct Input;

    impl Input {
        pub fn open() -> Self {
            Self
        }

        /// Appends what has arrived. Returns 0 at the end of the input, or after `silence` with none.
        pub fn read(&mut self, bytes: &mut Vec<u8>, silence: Duration) -> io::Result<usize> {
            let patience = Timespec::try_from(silence).map_err(io::Error::other)?;
            let mut wanted = [PollFd::from_borrowed_fd(stdin(), PollFlags::IN)];
            if retry_on_intr(|| poll(&mut wanted, Some(&patience)))? == 0 {
                return Ok(0);
            }
            bytes.reserve(4096);
            Ok(retry_on_intr(|| read(stdin(), rustix::buffer::spare_capacity(bytes)))?)
        }
    }
}

#[cfg(not(unix))]
mod imp {
    use std::io::Read;
    use std::sync::mpsc::{Receiver, sync_channel};

    use super::{Duration, io};

    /// A pipe cannot be polled here, so a thread does the waiting. It ends with the process.
    #[derive(Debug)]
    pub struct Input(Receiver<Vec<u8>>);

    impl Input {
        pub fn open() -> Self {
            let (sender, receiver) = sync_channel(4);
            std::thread::spawn(move || {
                let mut chunk = vec![0; 64 << 10];
                while let Ok(count @ 1..) = io::stdin().read(&mut chunk) {
                    if sender.send(chunk[..count].to_vec()).is_err() {
                        break;
                    }
                }
            });
            Self(receiver)
        }

        /// Appends what has arrived. Returns 0 at the end of the input, or after `silence` with none.
        pub fn read(&mut self, bytes: &mut Vec<u8>, silence: Duration) -> io::Result<usize> {
            let chunk = self.0.recv_timeout(silence).unwrap_or_default();
            bytes.extend(&chunk);
            Ok(chunk.len())
        }
    }
}
