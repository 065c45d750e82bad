package commands

import (
	"context"
	"fmt"
	"runtime"
	"slices"
	"sync"

	"tasks/commands/cli"
	"tasks/commands/render"
	"tasks/exec"
	"tasks/exec/request"
	"tasks/exec/request/item"
	"tasks/exec/request/option"
	"tasks/taskfs/fault"
	"tasks/taskfs/task"
	"tasks/taskfs/textutil"
)

type eachOptions struct {
	bulk
	request   request.Request
	shellLine string
	from      string
	null      bool
	detach    bool
	dryRun    bool
	flags     option.Set
}

func eachVerb(e *env) *cli.Verb {
	o := &eachOptions{bulk: bulk{env: e}, request: request.New()}
	o.flags = slices.Concat(option.Set{
		{Name: "shell", Short: 'c', Arg: "LINE", Usage: "run a shell line, in which an item is quoted for you", Value: option.Word(&o.shellLine)},
		o.jobsFlag("run this many at once (default: the CPUs)"),
		{Name: "from", Arg: option.ArgFile, Usage: "read the items from a file, and not from stdin", Value: option.Word(&o.from)},
		{Name: "null", Short: '0', Usage: "items end at a NUL, as with find -print0", Value: option.Switch(&o.null)},
		o.keepOrderFlag(), o.tagFlag(),
		{Name: "fail-fast", Usage: "cancel the rest at the first failure", Value: option.Switch(&o.failFast)},
		{Name: "detach", Usage: "print the group's name, and leave the tasks to run", Excludes: []string{"fail-fast", "keep-order", "tag"}, Value: option.Switch(&o.detach)},
		{Name: "dry-run", Usage: "print the commands, and run none", Value: option.Switch(&o.dryRun)},
	}, request.Options(&o.request, e.files()))
	return &cli.Verb{
		Name: "each", Group: groupEveryday, Args: "[FLAGS] -- COMMAND [ARG...] [::: VALUE...]...", MaxArgs: cli.Many, TakesTail: true, Flags: o.flags,
		Everyday: []string{"shell", "jobs", "group", "from", "null", "keep-order", "tag", "detach", "dry-run"},
		Summary:  "Run a command for each item: {} stands for it",
		Details: "Items are the lines of stdin, or every combination of the ::: lists. {} is the item, {.} has no\n" +
			"extension, {/} no directory, {/.} neither, {//} is its directory, {#} its number, and {1} its\n" +
			"value from the first list. The same --group again runs only what has not completed.",
		Example: "find . -name '*.log' -print0 | tasks each -0 -j4 --group zip -- gzip {}\n" +
			"tasks each --detach -- python train.py {1} {2} ::: 0.1 0.01 ::: 32 64",
		Run: e.managed(o.run),
	}
}

func (o *eachOptions) run(ctx context.Context, m *exec.Manager, args []string) error {
	command, lists, err := item.SplitLists(args)
	if err != nil {
		return err
	}
	o.showOutput = !o.detach
	o.typed = o.readsStdin(lists) && render.ScreenOf(o.In).Terminal
	if err := o.check(command, lists); err != nil {
		return err
	}
	source, err := o.source(lists)
	if err != nil {
		return err
	}
	template, err := o.template(m, command, source.Width)
	if err != nil {
		return err
	}
	feed := exec.Feed{Requests: template.Requests(o.notingEmpty(source)), Count: source.Count, Group: o.group}
	switch {
	case o.dryRun:
		return o.printCommands(feed)
	case o.detach:
		return o.runDetached(ctx, m, feed)
	}
	interrupt := catchInterrupts(ctx)
	return o.foreground(interrupt, m, func(options exec.BulkOptions) (*exec.Tally, error) { return m.RunFeed(interrupt, feed, options) })
}

func (o *eachOptions) readsStdin(lists [][]string) bool {
	return lists == nil && (o.from == "" || o.from == request.StdinName)
}

func (o *eachOptions) check(command []string, lists [][]string) error {
	readsStdin := o.readsStdin(lists)
	switch {
	case len(command) > 0 && o.shellLine != "":
		return errWordsAfterLine(command)
	case lists != nil && (o.from != "" || o.null):
		return fault.Invalidf("the items come from the %s lists, so --from and -0 cannot be used", item.Separator)
	case readsStdin && o.request.Input != nil && o.request.Input.IsStdin:
		return fault.Invalidf("stdin holds the items, so --stdin cannot read it").Hintf("give them with --from FILE or %s", item.Separator)
	case readsStdin && o.request.PromptFile == request.StdinName:
		return fault.Invalidf("stdin holds the items, so --prompt-file cannot read it").Hintf("give them with --from FILE or %s", item.Separator)
	case o.shellLine != "":
		return o.request.CheckLine()
	}
	return nil
}

func (o *eachOptions) source(lists [][]string) (item.Source, error) {
	if lists != nil {
		return item.Product(lists)
	}
	file := o.In
	if o.from != "" {
		var err error
		file, err = o.files().Open(o.from)
		if err != nil {
			return item.Source{}, err
		}
	}
	if o.null {
		return item.NULSeparated(file), nil
	}
	return item.Lines(file), nil
}

// notingEmpty says so if the items are to be typed, and if there turn out to be none.
func (o *eachOptions) notingEmpty(source item.Source) item.Source {
	items := source.Items
	if o.typed {
		o.note("type one item a line, and end with Ctrl-D; or give them after %s", item.Separator)
	}
	source.Items = func(yield func(item.Item, error) bool) {
		empty := true
		for it, err := range items {
			empty = false
			if !yield(it, err) {
				return
			}
		}
		if empty {
			o.note("there are no items, so nothing was run")
		}
	}
	return source
}

func (o *eachOptions) template(m *exec.Manager, command []string, width int) (*request.Template, error) {
	base := o.request
	base.Command = textutil.Strings[textutil.Bytes](command)
	if o.shellLine != "" {
		base.SetLine(o.shellLine)
	}
	if o.jobs == 0 && !o.flags.Find("queue").Given() {
		o.jobs = max(runtime.NumCPU(), base.Weight)
	}
	o.formGroup(&base, m.Owner(), true)
	if o.flags.Find("jobs").Given() {
		o.noteIgnoredJobs(m, &base)
	}
	if err := task.CheckName("group name", base.Group); err != nil {
		return nil, err
	}
	if err := request.BindByDefault([]*request.Request{&base}); err != nil {
		return nil, err
	}
	if err := m.ResolvePlaces(&base); err != nil {
		return nil, err
	}
	return request.NewTemplate(base, width)
}

// plan is the JSON of each --dry-run.
type plan struct {
	Items []plannedItem `json:"items"`
}

type plannedItem struct {
	Item    []string `json:"item"`
	Command []string `json:"command"`
	Prompt  string   `json:"prompt,omitempty"`
}

func (o *eachOptions) printCommands(feed exec.Feed) error {
	planned := []plannedItem{}
	for r, err := range feed.Requests {
		if err != nil {
			return err
		}
		if o.structured() {
			planned = append(planned, plannedItem{
				Item:    textutil.Strings[string](r.Item.Values),
				Command: textutil.Strings[string](r.Command),
				Prompt:  string(r.Prompt),
			})
			continue
		}
		line := r.Describe()
		if o.screen().Terminal {
			line = render.Clean(line)
		}
		if _, err := fmt.Fprintln(o.out, line); err != nil {
			return err
		}
	}
	return show(o.printer, plan{planned}, silent)
}

func (o *eachOptions) runDetached(ctx context.Context, m *exec.Manager, feed exec.Feed) error {
	printName := sync.OnceFunc(func() {
		if !o.structured() {
			o.println(o.group)
			_ = o.out.Flush() // the error stays in the writer, and is reported at exit
		}
	})
	var resumed resumption
	admitted := func(lot []exec.Admission) {
		if len(lot) > 0 {
			printName() // at once, since the input may go on for long
		}
		resumed.count(lot)
		o.noteLot(lot)
	}
	noteFull := sync.OnceFunc(func() { o.note("the queues are full (max_queued), so the rest is admitted as tasks start") })
	err := m.SubmitFeed(ctx, feed, admitted, noteFull)
	if err == nil {
		printName()
	}
	o.noteResumption(resumed)
	return o.showDocument(err)
}
