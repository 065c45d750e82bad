package ready

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"tasks/exec/proc"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
	"tasks/taskfs/units"
)

// URL tells whether a task answers over HTTP.
type URL struct {
	address *url.URL
	port    Port // on loopback, where an older server may answer in the task's place
}

// ParseURL reads --ready-url.
func ParseURL(text string) (*URL, error) {
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return nil, fault.Invalidf("%s is not an HTTP URL", textutil.Quote(text)).Hintf("write one such as http://localhost:8080/health")
	}
	usual := map[string]string{"http": "80", "https": "443"}[address.Scheme]
	port, err := units.ParseInt(cmp.Or(address.Port(), usual), 1, MaxPort)
	if err != nil {
		return nil, fmt.Errorf("its port: %w", err)
	}
	c := &URL{address: address}
	if namesLoopback(address.Hostname()) {
		c.port.Number = port
	}
	return c, nil
}

// namesLoopback asks no resolver: localhost and the names below it are reserved for that.
func namesLoopback(host string) bool {
	if address, err := netip.ParseAddr(host); err == nil {
		return proc.OnLoopback(address)
	}
	name := strings.TrimSuffix(strings.ToLower(host), ".")
	return name == "localhost" || strings.HasSuffix(name, ".localhost")
}

// requestTimeout leaves a development server the time to compile its first page.
const requestTimeout = 30 * time.Second

// Check makes one request, and says why the answer does not count. Any status below 400 does.
func (c *URL) Check(ctx context.Context, record *task.Record) error {
	if c.port.Number != 0 && c.port.hasOnlyOlderListeners(record) {
		return errors.New(c.port.Obstacle(record))
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, c.address.String(), nil)
	if err != nil {
		return err
	}
	client := http.Client{
		Timeout:       requestTimeout,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		// No proxy, which could not reach loopback. A development server signs its own
		// certificate, and nothing is taken from the answer but its status.
		Transport: &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}},
	}
	response, err := client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		return fmt.Errorf("%s answered with status %d", c.address.Redacted(), response.StatusCode)
	}
	return nil
}
