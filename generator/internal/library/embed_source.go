//go:build !release

package library

import "io/fs"

// A build from source has no libraries in it, since they are not committed.
func embeddedArchives() fs.FS { return nil }
