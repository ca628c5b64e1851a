# For nfpm; see the dist target in the Makefile.
name: pablo
arch: ${ARCH}
version: ${VERSION}
section: devel
priority: optional
maintainer: The pablo project
description: A terminal cockpit that takes each task from its issue to its merge
depends: ["git (>= 1:2.38)", bubblewrap]
recommends: [gh, tmux]
contents:
  - { src: dist/stage/pablo, dst: /usr/bin/pablo }
  - { src: dist/stage/pablo.1.gz, dst: /usr/share/man/man1/pablo.1.gz }
  - { src: dist/stage/pablo.toml.example, dst: /usr/share/doc/pablo/pablo.toml.example }
  - { src: dist/stage/README.md, dst: /usr/share/doc/pablo/README.md }
  - { src: dist/stage/CHANGELOG.md, dst: /usr/share/doc/pablo/CHANGELOG.md }
  - { src: dist/stage/docs, dst: /usr/share/doc/pablo/docs, type: tree }
