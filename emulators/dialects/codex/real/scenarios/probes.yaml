versions:
  run: [codex --version, codex exec -V, codex features list --disable goals --enable use_legacy_landlock]

refused-flags:
  run:
    - codex --nope
    - codex exec --full-auto hi
    - codex exec -a never hi
    - codex exec -s bad
    - codex exec -m
    - codex exec a b
    - codex exec --json=1
    - codex exec --json --json
    - codex exec resume -s read-only
    - codex exec fork
    - codex app-server x
    - codex app-server --version
    - codex exec --enable nope hi
    - codex app-server --disable nope
    - codex

refused-settings:
  run:
    - codex exec -c x hi
    - codex exec -c approval_policy=untrusted hi
    - codex exec -c model=3 hi
    - codex exec -c sandbox_mode=x hi
    - codex exec -C missing hi
    - codex app-server --strict-config -c zz=1

sandbox:
  files: {a.txt: "one\n"}
  run:
    - codex sandbox -c sandbox_mode="read-only" -- cat a.txt
    - {cmd: codex sandbox -- touch b.txt, stderr: 0}
    - codex sandbox -c sandbox_mode="workspace-write" -- sh -c "touch c.txt; exit 3"
    - codex sandbox
