package agents

import (
	"fmt"
	"io/fs"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/rogpeppe/go-internal/testscript"

	"tasks/tools/e2e/agents/mock"
)

// offline turns off all that the programs would fetch or send besides requests to the model.
var offline = []string{
	"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "DISABLE_AUTOUPDATER", "DISABLE_ERROR_REPORTING", "DISABLE_TELEMETRY",
	"OPENCODE_DISABLE_AUTOUPDATE", "OPENCODE_DISABLE_DEFAULT_PLUGINS", "OPENCODE_DISABLE_LSP_DOWNLOAD", "OPENCODE_DISABLE_MODELS_FETCH",
}

// deadlines are several times what each program takes to get to work.
var deadlines = map[string]string{"claude": "10s", "codex": "12s", "gemini": "30s", "opencode": "30s"}

// setUp gives a scenario its model, its home and its repository.
func setUp(env *testscript.Env) error {
	env.Setenv("HOME", filepath.Join(env.WorkDir, "home"))
	env.Setenv("LANG", "C.UTF-8")
	env.Setenv("SHELL", "/bin/bash")
	env.Setenv("DEADLINE", deadlines[env.Getenv("AGENT")])
	for _, name := range offline {
		env.Setenv(name, "1")
	}
	if err := startModel(env); err != nil {
		return err
	}
	if err := fillHome(env); err != nil {
		return err
	}
	return makeRepository(env)
}

func startModel(env *testscript.Env) error {
	env.Setenv("REQUESTS", filepath.Join(env.WorkDir, "requests"))
	env.Setenv("RELEASE", filepath.Join(env.WorkDir, "release"))
	log, err := os.Create(env.Getenv("REQUESTS"))
	if err != nil {
		return err
	}
	server := httptest.NewServer(&mock.Model{Log: log, Release: env.Getenv("RELEASE")})
	env.Defer(func() {
		server.CloseClientConnections()
		server.Close()
		if err := log.Close(); err != nil {
			env.T().Fatal(err)
		}
	})
	for _, name := range []string{"MOCK_URL", "ANTHROPIC_BASE_URL", "GOOGLE_GEMINI_BASE_URL"} {
		env.Setenv(name, server.URL)
	}
	for _, name := range []string{"MOCK_KEY", "ANTHROPIC_API_KEY", "GEMINI_API_KEY"} {
		env.Setenv(name, "fake")
	}
	return nil
}

// fillHome copies testdata/home, and expands the variables in its files.
func fillHome(env *testscript.Env) error {
	template := os.DirFS("testdata/home")
	return fs.WalkDir(template, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		path := filepath.Join(env.Getenv("HOME"), name)
		if entry.IsDir() {
			return os.MkdirAll(path, 0o755)
		}
		text, err := fs.ReadFile(template, name)
		if err != nil {
			return err
		}
		return os.WriteFile(path, []byte(os.Expand(string(text), env.Getenv)), 0o644)
	})
}

func makeRepository(env *testscript.Env) error {
	env.Cd = filepath.Join(env.WorkDir, "repo")
	cmd := exec.Command("sh", "-ec", "git init -q repo; cd repo; echo one >a.txt; git add .; git commit -qm start")
	cmd.Dir = env.WorkDir
	cmd.Env = env.Vars
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("making the repository: %w\n%s", err, out)
	}
	return nil
}
