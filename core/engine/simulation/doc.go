// Package simulation holds only tests. They run the real engine, as several processes, in a world that
// one seed decides, and hold what it does to a model of the rules. See docs/reliability.md.
package simulation
