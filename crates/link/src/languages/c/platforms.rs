//! The platform that a C file is written for, as far as its path tells. Linux on x86 is assumed.

/// Other systems, each with the words that name it.
const SYSTEMS: [&str; 12] = [
    "win win32 win64 windows wince msvc mingw",
    "darwin macos macosx osx apple ios",
    "bsd freebsd openbsd netbsd dragonfly kqueue",
    "aix ibmi",
    "sunos solaris illumos",
    "os390 zos",
    "android",
    "cygwin",
    "haiku",
    "hurd",
    "qnx",
    "emscripten",
];

/// Whether `path` is for another platform than the usual one, and `home` is not for that too.
pub(super) fn is_for_another(path: &str, home: &str) -> bool {
    platform(path).is_some_and(|other| platform(home) != Some(other))
}

fn platform(path: &str) -> Option<&str> {
    let mut folders = path.split('/').skip_while(|&folder| folder != "arch").skip(1);
    if let (Some(architecture), Some(_)) = (folders.next(), folders.next()) {
        return Some(architecture).filter(|it| !it.starts_with("x86"));
    }
    let mut words = path.split(['/', '-', '_', '.']).filter(|word| word.len() > 2);
    words.find_map(|word| {
        SYSTEMS.into_iter().find(|names| names.split(' ').any(|it| it.eq_ignore_ascii_case(word)))
    })
}
