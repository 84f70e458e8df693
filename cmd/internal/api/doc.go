// Package api holds the test that pins the exported names of the packages outside internal
// folders to testdata/api.txt.
package api
