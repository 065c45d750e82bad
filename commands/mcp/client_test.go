package mcp_test

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"tasks/tools/e2e/harness"
)

func TestMain(m *testing.M) { os.Exit(harness.Main(m)) }

// client is a session with a real server, which holds every answer to its tool's schema.
type client struct {
	t        *testing.T
	session  *sdk.ClientSession
	server   *exec.Cmd
	schemas  map[string]*jsonschema.Resolved
	progress chan *sdk.ProgressNotificationParams
}

func connect(t *testing.T, w *harness.World, flags ...string) *client {
	t.Helper()
	c := &client{t: t, schemas: map[string]*jsonschema.Resolved{}, progress: make(chan *sdk.ProgressNotificationParams, 100)}
	c.server = w.Command(context.Background(), append([]string{"mcp"}, flags...)...)
	options := &sdk.ClientOptions{ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) { c.progress <- r.Params }}
	transport := &sdk.CommandTransport{Command: c.server, TerminateDuration: harness.Timeout}
	var err error
	c.session, err = sdk.NewClient(&sdk.Implementation{Name: "test"}, options).Connect(t.Context(), transport, nil)
	c.check(err)
	t.Cleanup(func() { _ = c.session.Close() })
	for tool, err := range c.session.Tools(t.Context(), nil) {
		c.check(err)
		var schema jsonschema.Schema
		text, _ := json.Marshal(tool.OutputSchema)
		c.check(json.Unmarshal(text, &schema))
		c.schemas[tool.Name], err = schema.Resolve(nil)
		c.check(err)
	}
	return c
}

func (c *client) check(err error) {
	c.t.Helper()
	if err != nil {
		c.t.Fatal(err)
	}
}

// try returns a tool's text, and whether that tells of an error.
func (c *client) try(tool, arguments string) (document gjson.Result, failed bool) {
	c.t.Helper()
	ctx, cancel := harness.WithTimeout(c.t.Context())
	defer cancel()
	result, err := c.session.CallTool(ctx, &sdk.CallToolParams{Name: tool, Arguments: json.RawMessage(arguments)})
	c.check(err)
	if !result.IsError {
		c.check(c.schemas[tool].Validate(result.StructuredContent))
	}
	document = gjson.Parse(result.Content[0].(*sdk.TextContent).Text)
	c.check(c.schemas[tool].Validate(document.Value())) // as gemini does, even for an error
	return document, result.IsError
}

// call is try for a call that must succeed.
func (c *client) call(tool, arguments string) gjson.Result {
	c.t.Helper()
	document, failed := c.try(tool, arguments)
	if failed {
		c.t.Fatalf("%s %s: %s", tool, arguments, document.Raw)
	}
	return document
}

// expect calls a tool, and compares one gjson path of the answer.
func (c *client) expect(tool, arguments, path, want string) {
	c.t.Helper()
	if document := c.call(tool, arguments); document.Get(path).String() != want {
		c.t.Fatalf("%s %s: %s is not %s in %s", tool, arguments, path, want, document.Raw)
	}
}
