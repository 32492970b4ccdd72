//! Reads the name of a part of the standard library, uses it, and prints `done`.

use std::io::{self, Read, Write};
use std::os::unix::net::UnixStream;
use std::{env, fs, thread};

fn works(part: &str) -> io::Result<bool> {
    Ok(match part {
        "threads" => {
            let cores = thread::available_parallelism()?.get();
            thread::spawn(move || cores > 0).join().unwrap()
        }
        "sockets" => {
            let (mut near, mut far) = UnixStream::pair()?;
            near.write_all(b"x")?;
            far.set_read_timeout(Some(std::time::Duration::from_millis(1)))?;
            far.read(&mut [0; 9])? == 1 && far.read(&mut [0; 9]).is_err()
        }
        "copy" => io::copy(&mut fs::File::open("/dev/stdin")?, &mut io::stderr())? == 5,
        "memory" => fs::read_to_string("/proc/self/statm")?.contains(' '),
        "host" => env::current_exe()?.is_file() && env::current_dir()?.is_absolute(),
        _ => false,
    })
}

fn main() {
    if works(io::read_to_string(io::stdin()).unwrap().trim()).unwrap() {
        println!("done");
    }
}
