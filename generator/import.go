package generator

import (
	"path/filepath"

	"github.com/shardbook/shardbook/analyses/diag"
	"github.com/shardbook/shardbook/generator/internal/mkdocs"
)

// ImportMkDocs makes a site in dir from the wiki whose mkdocs.yml is at settings.
// It gives the number of pages, and what it could not carry over.
func ImportMkDocs(settings, dir string) (pages int, losses diag.List, err error) {
	root, err := filepath.Abs(dir)
	if err != nil {
		return 0, nil, err
	}
	site, err := mkdocs.Convert(settings, root)
	if err != nil {
		return 0, nil, err
	}
	return site.Pages, site.Losses, site.Write(root)
}
