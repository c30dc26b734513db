// Package jobs holds the steps before and after a model, written as a user of
// the library would write them. bench/compare times them. A result is in the
// workspace of the job's inputs, if they have one.
package jobs
