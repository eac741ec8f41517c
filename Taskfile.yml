version: "3"

vars:
  # ./... leaves out testdata, where the rig and the yardstick live.
  PACKAGES: ./... ./testdata/manual/... ./testdata/rig/... ./testdata/runs/... ./testdata/yardstick/...

tasks:
  default:
    desc: List the tasks
    cmd: task --list
    silent: true

  build:
    desc: Build ./minder
    cmd: go build -o minder .
    env: { CGO_ENABLED: 0 }

  test:
    desc: Run the tests
    cmd: go test ./... {{.CLI_ARGS}}

  race:
    desc: Run the tests, and the binary that they drive, under the race detector
    cmd: go test -race ./... {{.CLI_ARGS}}
    env: { MINDER_TEST_RACE: 1 }

  lint:
    desc: Vet and lint all the code
    cmds:
      - go vet {{.PACKAGES}}
      - golangci-lint run {{.PACKAGES}}

  docs:
    desc: Make the key reference and the README's picture again
    cmd: go test ./ui -run 'KeyReference|Picture' -update

  ci:
    desc: Do what CI does
    cmd: bash .ci/run

  bench:
    desc: Repeat the figures in docs/performance.md (the peers must be on PATH)
    deps: [build]
    cmds:
      - go tool yardstick run --bin minder=./minder --agents minder,codex,opencode,crush,pi --scenarios oneshot,steps,tui-start,search
      # Crush can neither resume headless nor keep up with the stream.
      - go tool yardstick run --bin minder=./minder --agents minder,codex,opencode,pi --scenarios tui-stream,resume
      - go test -p 1 -run '^$' -bench . -benchtime 0.5s -timeout 30m ./...

  replay:
    desc: Replay real runs of other agents through the gauges (RUNS is their directory)
    cmd: go run ./testdata/runs/replay {{.CLI_ARGS}} {{.RUNS}}
    requires: { vars: [RUNS] }

  faults:
    desc: Kill minder 500 times at seeded moments, and check what is left each time
    cmd: go test ./ui/cli -run Faults -count 1 -timeout 30m -v -kills {{.KILLS | default 500}} -seed {{.SEED | default 1}}

  release:
    desc: Build every archive and package into dist/, without publishing
    cmd: goreleaser release --snapshot --clean

  try-release:
    desc: Install the .deb, and a clone by `go install`, and run the demo and scripted tasks with each
    deps: [release]
    cmd: bash .ci/try-release
