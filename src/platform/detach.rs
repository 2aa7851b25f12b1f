//! Starting a process that outlives this one.

use std::io;
use std::process::{Child, ChildStdin, ChildStdout, Command, Stdio};

/// Starts `command` out of reach of whatever ends this process, and gives its input and output.
pub fn spawn(command: &mut Command) -> io::Result<(ChildStdin, ChildStdout)> {
    cut_loose(command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()));
    let mut child = command.spawn()?;
    let pipes = child.stdin.take().zip(child.stdout.take());
    if cfg!(unix) {
        // This is the go-between, which has already exited.
        child.wait()?;
    }
    pipes.ok_or_else(|| io::Error::other("the process has no pipes"))
}

/// Claude Code ends a status line's process group and every descendant, so the new process needs
/// both a session of its own and a parent that is gone.
#[cfg(unix)]
fn cut_loose(command: &mut Command) {
    use std::os::unix::process::CommandExt;

    // SAFETY: between fork and exec this calls only async-signal-safe functions.
    unsafe {
        command.pre_exec(|| {
            libc::setsid();
            match libc::fork() {
                -1 => Err(io::Error::last_os_error()),
                0 => Ok(()),
                _ => libc::_exit(0),
            }
        });
    }
}

#[cfg(windows)]
fn cut_loose(command: &mut Command) {
    use std::os::windows::io::{AsRawHandle, RawHandle};
    use std::os::windows::process::CommandExt;

    const CREATE_NEW_PROCESS_GROUP: u32 = 0x0000_0200;
    const CREATE_NO_WINDOW: u32 = 0x0800_0000;
    const HANDLE_FLAG_INHERIT: u32 = 1;
    #[link(name = "kernel32")]
    unsafe extern "system" {
        fn SetHandleInformation(handle: RawHandle, mask: u32, flags: u32) -> i32;
    }

    // A child inherits these even when it is given others, and would hold Claude Code's pipes open.
    for handle in [io::stdout().as_raw_handle(), io::stderr().as_raw_handle()] {
        // SAFETY: the call only changes a flag, and fails harmlessly on a handle that is not open.
        unsafe { SetHandleInformation(handle, HANDLE_FLAG_INHERIT, 0) };
    }
    command.creation_flags(CREATE_NEW_PROCESS_GROUP | CREATE_NO_WINDOW);
}

/// Starts `command` so that [`end_group`] reaches all that it starts, and nothing else.
pub fn spawn_group(command: &mut Command) -> io::Result<Child> {
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(command, 0);
    command.spawn()
}

/// Ends a child of [`spawn_group`] that has not been waited for, with its descendants.
pub fn end_group(leader: u32) {
    #[cfg(unix)]
    if let Some(group) = rustix::process::Pid::from_raw(leader as i32) {
        let _ = rustix::process::kill_process_group(group, rustix::process::Signal::KILL);
    }
    #[cfg(windows)]
    let _ = Command::new("taskkill").args(["/F", "/T", "/PID", &leader.to_string()]).output();
}
