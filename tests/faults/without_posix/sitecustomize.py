"""Takes from funnelsim's own code what Windows lacks, in each process that has this folder on its path.

Libraries keep all of it, since on Windows they take other branches.
"""

import builtins
import os
import sys
import warnings
from types import SimpleNamespace

import psutil

MODULES = {"fcntl", "grp", "posix", "pty", "pwd", "resource", "syslog", "termios", "tty"}
ATTRIBUTES = {
    "os": "O_CLOEXEC O_DIRECTORY O_NOFOLLOW O_NONBLOCK WNOHANG chown fchmod fdatasync fork getloadavg "
    "getpgid getuid killpg lockf mkfifo nice pread sched_getaffinity setsid statvfs sync sysconf uname wait",
    "signal": "SIGALRM SIGCHLD SIGCONT SIGHUP SIGKILL SIGPIPE SIGQUIT SIGSTOP SIGUSR1 SIG_BLOCK alarm pause "
    "pthread_kill pthread_sigmask setitimer strsignal",
    "time": "clock_gettime tzset",
}


def is_ours(names):
    return (names or {}).get("__name__", "").partition(".")[0] == "simulator"


def import_less(name, names=None, *rest, whole=builtins.__import__, **named):
    if is_ours(names) and name in MODULES:
        raise ModuleNotFoundError(f"No module named '{name}'")
    module = whole(name, names, *rest, **named)
    if is_ours(names) and name in ATTRIBUTES:
        hidden = ATTRIBUTES[name].split()
        return SimpleNamespace(**{key: value for key, value in vars(module).items() if key not in hidden})
    return module


def refuse_as_windows_does(event, arguments):
    if event in ("os.remove", "os.rename"):
        paths = {os.path.realpath(path) for path in arguments[: 1 + (event == "os.rename")]}
        if paths & {file.path for file in psutil.Process().open_files()}:
            raise PermissionError(13, "The file is being used by a process", arguments[0])
    if event == "os.symlink":
        raise OSError(22, "A required privilege is not held")


builtins.__import__ = import_less
sys.addaudithook(refuse_as_windows_does)
warnings.filterwarnings("error", category=EncodingWarning, module=r"simulator\.")
