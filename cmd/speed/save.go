package main

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/shardbook/shardbook/cmd/speed/internal/wiki"
)

const (
	// saveRest lets a server finish with one save before the next.
	saveRest     = 500 * time.Millisecond
	pollInterval = 2 * time.Millisecond
	saveTimeout  = time.Minute
)

var loopbackURL = regexp.MustCompile(`http://127\.0\.0\.1:\d+/\S*`)

func prepareSave(t *trial) error {
	site := filepath.Join(t.dir, "shardbook")
	err := t.enterServer("shardbook", wiki.Options{Pages: t.size}, site, ".html", t.shardbook.path, "serve", site, "--addr", "127.0.0.1:0")
	if err != nil || t.peer == "" {
		return err
	}
	port, err := freePort()
	if err != nil {
		return err
	}
	site = filepath.Join(t.dir, "hugo")
	return t.enterServer(hugo, wiki.Options{Pages: t.size, Hugo: true}, site, "/",
		t.peer, "server", "--source", site, "--renderToMemory", "--bind", "127.0.0.1", "--port", port, "--baseURL", "http://127.0.0.1/wiki/")
}

func freePort() (string, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return "", err
	}
	return strconv.Itoa(listener.Addr().(*net.TCPAddr).Port), listener.Close()
}

// enterServer serves a wiki, in which a page's address has suffix in place of ".md".
func (t *trial) enterServer(tool string, pages wiki.Options, site, suffix, name string, args ...string) error {
	if err := pages.Write(site); err != nil {
		return err
	}
	article := pages.Article()
	source := filepath.Join(site, "content", article)
	text, err := os.ReadFile(source)
	if err != nil {
		return err
	}
	home, err := t.startServer(name, args...)
	if err != nil {
		return err
	}
	url := home + strings.TrimSuffix(article, ".md") + suffix
	saves, title, ending := 0, "", ""
	// save changes the title or the ending, and keeps the other as it was.
	save := func(changed *string) (cost, error) {
		// An author has the page open, and Hugo renders such pages first.
		if err := t.await(url, "See also"); err != nil {
			return cost{}, err
		}
		time.Sleep(saveRest)
		saves++
		*changed = fmt.Sprintf("%c is revision %d. ", 'A'+saves*7%26, saves) // the letter moves a title in the sidebar
		edited := strings.Replace(string(text), `title = "`, `title = "`+title, 1) + "\n" + ending + "\n"
		start := time.Now()
		if err := os.WriteFile(source, []byte(edited), 0o644); err != nil {
			return cost{}, err
		}
		err := t.await(url, strings.TrimSpace(*changed))
		return cost{seconds: time.Since(start).Seconds()}, err
	}
	t.enter(contender{work: "save to served", tool: tool, run: func() (cost, error) { return save(&ending) }})
	if tool != hugo {
		t.enter(contender{work: "save to served", tool: tool + " with a new title", run: func() (cost, error) { return save(&title) }})
	}
	return nil
}

// startServer returns the address that a server prints once it is ready.
func (t *trial) startServer(name string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(t.ctx, runTimeout)
	server := t.command(ctx, name, args...)
	t.stops = append(t.stops, func() {
		cancel()
		_ = server.Wait() // it reports being killed
	})
	output, err := server.StdoutPipe()
	if err != nil {
		return "", err
	}
	server.Stderr = server.Stdout
	if err := server.Start(); err != nil {
		return "", err
	}
	var said strings.Builder
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if url := loopbackURL.FindString(lines.Text()); url != "" {
			go func() { _, _ = io.Copy(io.Discard, output) }() // a full pipe would stall it
			return url, nil
		}
		fmt.Fprintln(&said, lines.Text())
	}
	return "", fmt.Errorf("%s ended without serving:\n%s", server, &said)
}

func (t *trial) stopServers() {
	for _, stop := range t.stops {
		stop()
	}
}

// await asks for a page until it has the text.
func (t *trial) await(url, text string) error {
	ctx, cancel := context.WithTimeout(t.ctx, saveTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	for ; err == nil; time.Sleep(pollInterval) {
		var page []byte
		if page, err = fetch(request); bytes.Contains(page, []byte(text)) {
			return nil
		}
	}
	return fmt.Errorf("waiting for %q: %w", text, err)
}

func fetch(request *http.Request) ([]byte, error) {
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	return io.ReadAll(response.Body)
}
