"""Run every benchmark, or those that are named, each in a process of its own."""

import subprocess
import sys
from pathlib import Path

SCRIPTS = {
    path.stem
    for path in Path(__file__).parent.glob("[a-z]*.py")
    if '__name__ == "__main__"' in path.read_text(encoding="utf-8")
}

if unknown := set(sys.argv[1:]) - SCRIPTS:
    sys.exit(f"There is no benchmark {min(unknown)}. Choose from: {', '.join(sorted(SCRIPTS))}.")
failed = []
for name in sys.argv[1:] or sorted(SCRIPTS):
    print(f"\n== {name}", flush=True)
    if subprocess.run([sys.executable, "-m", f"benchmarks.{name}"], check=False).returncode:
        failed.append(name)
sys.exit(f"Failed: {', '.join(failed)}." if failed else 0)
