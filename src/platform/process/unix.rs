//! A process group with a watchman.

use std::fs::File;
use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::os::unix::fs::{FileTypeExt, MetadataExt};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{mem, ptr, thread};

use libc::{SIG_IGN, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, c_int, pid_t};
use signal_hook::iterator::Signals;

const FORWARDED: [c_int; 6] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];

/// How long a process has between being asked to end and being killed.
const GRACE: Duration = Duration::from_secs(2);

/// Nothing can be forwarded if this process is killed outright. Its end closes the watchman's
/// input, though, and the watchman then ends the group.
const WATCHMAN: &str = "read -r _; kill -TERM 0; sleep 2; kill -KILL 0";

/// A command and all that it starts. They get this process's signals, and end when this is dropped.
#[derive(Debug)]
pub struct Group {
    id: pid_t,
    watchman: Child,
    has_terminal: bool,
}

impl Group {
    pub fn spawn(mut command: Command) -> io::Result<(Self, Child)> {
        let mut watchman = Command::new("/bin/sh");
        watchman.args(["-c", WATCHMAN]).stdin(Stdio::piped()).process_group(0);
        ignoring(watchman.stdout(Stdio::null()).stderr(Stdio::null()), &FORWARDED);
        // A signal that was being ignored, as under nohup, stays so for the command.
        let mut signals = Signals::new(FORWARDED.into_iter().filter(|it| !is_ignored(*it)))?;
        let watchman = watchman.spawn()?;
        let id = watchman.id() as pid_t;
        let group = Self { id, watchman, has_terminal: lend_terminal(id) };
        if group.has_terminal {
            // Ctrl-Z would stop the command and not this process, so the shell would never return.
            ignoring(&mut command, &[libc::SIGTSTP]);
        }
        let child = command.process_group(id).spawn()?;
        thread::spawn(move || signals.forever().for_each(|signal| deliver(id, signal)));
        Ok((group, child))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        if self.has_terminal {
            // SAFETY: these calls take no pointers. Without the first, the second would stop us.
            unsafe {
                libc::signal(libc::SIGTTOU, SIG_IGN);
                libc::tcsetpgrp(libc::STDIN_FILENO, libc::getpgrp());
            }
        }
        deliver(self.id, SIGTERM);
        let _ = self.watchman.kill().and_then(|()| self.watchman.wait());
        let asked = Instant::now();
        while send(self.id, 0) {
            if asked.elapsed() > GRACE {
                send(self.id, libc::SIGKILL);
                break;
            }
            thread::sleep(Duration::from_millis(5));
        }
    }
}

/// Whether the group has a member to receive it.
fn send(group: pid_t, signal: c_int) -> bool {
    // SAFETY: sending a signal touches no memory.
    unsafe { libc::killpg(group, signal) == 0 }
}

/// A stopped process acts on a signal only once it is continued.
fn deliver(group: pid_t, signal: c_int) {
    send(group, signal);
    send(group, libc::SIGCONT);
}

fn ignoring(command: &mut Command, signals: &'static [c_int]) {
    // SAFETY: between fork and exec this calls only `signal`, which is async-signal-safe.
    unsafe {
        command.pre_exec(move || {
            for signal in signals {
                libc::signal(*signal, SIG_IGN);
            }
            Ok(())
        });
    }
}

fn is_ignored(signal: c_int) -> bool {
    // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        libc::sigaction(signal, ptr::null(), &mut action) == 0 && action.sa_sigaction == SIG_IGN
    }
}

/// Only the foreground group may read the terminal. In a pipeline it stays where it is, for a pager.
fn lend_terminal(group: pid_t) -> bool {
    let in_pipeline = metadata(io::stdout().as_fd()).is_some_and(|it| it.file_type().is_fifo());
    // SAFETY: these calls take no pointers, and fail harmlessly if the input is no terminal.
    unsafe {
        !in_pipeline
            && libc::tcgetpgrp(libc::STDIN_FILENO) == libc::getpgrp()
            && libc::tcsetpgrp(libc::STDIN_FILENO, group) == 0
    }
}

fn metadata(descriptor: BorrowedFd) -> Option<std::fs::Metadata> {
    File::from(descriptor.try_clone_to_owned().ok()?).metadata().ok()
}

/// Whether standard output and standard error lead to the same place, as they do in Claude Code.
pub fn outputs_are_one() -> bool {
    let identity = |descriptor| metadata(descriptor).map(|it| (it.dev(), it.ino()));
    identity(io::stdout().as_fd()) == identity(io::stderr().as_fd())
}

/// The signal that ended a process.
pub fn signal_of(status: ExitStatus) -> Option<i32> {
    status.signal()
}
