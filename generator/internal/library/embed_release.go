//go:build release

package library

import (
	"embed"
	"io/fs"
)

// Store.FillEmbedFolder writes these archives.
//
//go:embed embedded/*.tgz
var archives embed.FS

func embeddedArchives() fs.FS {
	folder, err := fs.Sub(archives, "embedded")
	if err != nil {
		panic(err) // only an invalid constant path can fail
	}
	return folder
}
