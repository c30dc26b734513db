// Package docs has no code. Its tests keep the manual true: they run every row of the
// translation tables, trace each Go block to code that runs, and follow each link.
package docs
