//! Reading standard input without waiting for ever: some hosts never close it.

use std::io;
use std::time::Duration;

pub use imp::Input;

#[cfg(unix)]
mod imp {
    use super::{Duration, io};

    #[derive(Debug)]
    pub struct Input;

    impl Input {
        pub fn open() -> Self {
            Self
        }

        /// Appends what has arrived. Returns 0 at the end of the input, or after `silence` with none.
        pub fn read(&mut self, bytes: &mut Vec<u8>, silence: Duration) -> io::Result<usize> {
            bytes.reserve(4096);
            let room = bytes.spare_capacity_mut();
            let mut wanted =
                libc::pollfd { fd: libc::STDIN_FILENO, events: libc::POLLIN, revents: 0 };
            // SAFETY: `wanted` is one valid entry, and outlives the call.
            if retry(|| unsafe {
                libc::poll(&raw mut wanted, 1, silence.as_millis() as libc::c_int) as isize
            })? == 0
            {
                return Ok(0);
            }
            // SAFETY: the kernel writes at most `room.len()` bytes, into memory that the vector owns.
            let count = retry(|| unsafe {
                libc::read(libc::STDIN_FILENO, room.as_mut_ptr().cast(), room.len())
            })?;
            // SAFETY: those `count` bytes have just been written.
            unsafe { bytes.set_len(bytes.len() + count) };
            Ok(count)
        }
    }

    fn retry(mut call: impl FnMut() -> isize) -> io::Result<usize> {
        loop {
            match usize::try_from(call()).map_err(|_| io::Error::last_os_error()) {
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                result => return result,
            }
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
