package page

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/shardbook/shardbook/generator/internal/analysis"
	"github.com/shardbook/shardbook/generator/internal/config"
	"github.com/shardbook/shardbook/generator/internal/disk"
)

// followOrigin makes the links of a page that is a symbolic link, such as one to the repository's
// README, start from where the file really is. They may still start from the page's own folder.
func (p *Page) followOrigin(site *config.Site) {
	files := disk.Recorder{Files: analysis.Files(site, p.Source)}
	for i, written := range p.Body.Links {
		link := &p.Links[i]
		if link.Targets == nil || strings.HasPrefix(written.Destination, "/") {
			continue
		}
		place := site.Path(ParseLink(p.Origin, written.Destination).Targets[0])
		name, err := filepath.Rel(site.Bounds.Root, place)
		if err != nil {
			continue
		}
		name = filepath.ToSlash(name)
		link.Targets = slices.Insert(link.Targets, 0, name)
		if top, _, _ := strings.Cut(name, "/"); top == config.ContentDir || top == config.StaticDir {
			continue
		}
		// Nothing else watches a file outside those folders, so the page depends on it as on data.
		fromPage := path.Join(strings.Repeat("../", strings.Count(p.Source, "/")), name)
		if !written.Embedded {
			_, _ = files.Match(fromPage) // only recorded, since it passes over a folder of pages
			_, err = os.Stat(place)
			link.InRepository = err == nil && site.Bounds.Allow(place)
		} else if image, err := files.Open(fromPage); err == nil {
			link.InRepository = image.Close() == nil
		}
	}
	p.originReads = files.Reads()
}
