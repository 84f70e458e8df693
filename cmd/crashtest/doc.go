// Package crashtest kills real runs, resumes them, and demands the tables and files of a run
// that was left alone.
//
// Each testdata/crash/NAME.txtar is a scenario: main.pkg is the load, and dump.pkg copies its
// tables to files. The harness adds the library warehouse.pkg and the files inbox/N.csv.
// The scenario's comment lists the crash `points:` that it passes, the `lines:` of its files
// and, unless it runs on all, its `databases:`.
//
// PKG_TEST_KILLS is how many random kills each scenario takes; PKG_TEST_SEED varies them.
package crashtest
