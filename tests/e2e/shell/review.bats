# Drives the real hmz from the shell. Needs agentemu and hmz on PATH.

setup() {
    review="$BATS_TEST_DIRNAME/../../../fixtures/review"
    cp -R "$review/project" "$BATS_TEST_TMPDIR/project"
    cd "$BATS_TEST_TMPDIR/project"
    eval "$(agentemu env -s "$review/script.yaml" --state "$BATS_TEST_TMPDIR/state")"
}

flow() {
    hmz exec -f "$review/flow.py" -a builder=claude/claude-sonnet-4-6:high,reviewer=codex/gpt-5.5:high \
        -p budget.duration=2m "$1"
}

@test "the reviewer objects, and then approves" {
    run flow "add from_roman to roman.py"
    [ "$status" -eq 0 ]
    [[ "$output" == *"objects: IIII is accepted"*"approves"* ]]
    grep -q "def from_roman" roman.py
    agentemu verify
}

@test "a task that the script does not expect fails, and verify names it" {
    run flow "rewrite it in Rust"
    [ "$status" -ne 0 ]
    run agentemu verify
    [ "$status" -ne 0 ]
    [[ "$output" == *"rewrite it in Rust"*"first attempt"* ]]
}
