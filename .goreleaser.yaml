version: 2
project_name: minder

# Set for the hook too, which then shares a build's compiled packages.
env: [CGO_ENABLED=0, GOFLAGS=-trimpath]

before:
  hooks:
    - go tool manual .release

builds:
  - goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true]
    ldflags:
      - -s -w -X minder/ui/cli.releaseVersion={{ .Version }}
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - { goos: windows, formats: [zip] }
    files:
      - README.md
      - CHANGELOG.md
      - docs
      # The manual links to these two.
      - policy/default.jq
      - providers/catalog/catalog.toml
      - { src: .release/man/*.1, dst: man, strip_parent: true }
      - { src: .release/completions/*, dst: completions, strip_parent: true }

nfpms:
  - formats: [deb]
    description: |-
      coding agent for the terminal that can be left alone
      minder shows every step, runs a project's checks before it says done, and can
      undo what it changed. It works with hosted and local models.
    maintainer: minder maintainers
    section: devel
    recommends: [git, ca-certificates]
    contents:
      - { src: .release/man/*.gz, dst: /usr/share/man/man1/ }
      - { src: .release/completions/minder.bash, dst: /usr/share/bash-completion/completions/minder }
      - { src: .release/completions/minder.zsh, dst: /usr/share/zsh/vendor-completions/_minder }
      - { src: .release/completions/minder.fish, dst: /usr/share/fish/vendor_completions.d/minder.fish }
      - { src: "*.md", dst: /usr/share/doc/minder/ }
      - { src: docs, dst: /usr/share/doc/minder/docs, type: tree }
      - { src: policy/default.jq, dst: /usr/share/doc/minder/policy/ }
      - { src: providers/catalog/catalog.toml, dst: /usr/share/doc/minder/providers/catalog/ }

checksum:
  name_template: checksums.txt
