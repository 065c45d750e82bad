// Drives every tool of `tasks mcp` with the TypeScript clients, on both protocol revisions.
// The clients hold each answer to its tool's output schema.
//
// Usage: node check.js PATH-TO-TASKS
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { test } from 'node:test';

import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { createTaskSessionFromClient, resultFromTaskOutcome } from '@modelcontextprotocol/ext-tasks/client';
import { Client as ClientV1 } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport as StdioClientTransportV1 } from '@modelcontextprotocol/sdk/client/stdio.js';

const binary = resolve(process.argv[2]);
const identity = { name: 'mcp-check', version: '1' };

async function connectV1(server) {
  const client = new ClientV1(identity);
  const transport = new StdioClientTransportV1(server);
  let revision;
  transport.setProtocolVersion = (version) => (revision = version);
  await client.connect(transport);
  return { client, revision };
}

async function connect(server, options) {
  const client = new Client(identity, options);
  await client.connect(new StdioClientTransport(server));
  return { client, revision: client.getNegotiatedProtocolVersion() };
}

// open starts a server on a root of its own, and clears both away after the test.
async function open(t, connector, revision) {
  const dir = mkdtempSync(join(tmpdir(), 'mcp-check-'));
  const flags = ['--dir', dir, '--owner', 'checker'];
  const cli = (...args) => JSON.parse(execFileSync(binary, [...flags, '--json', ...args]));
  const session = await connector({ command: binary, args: ['mcp', ...flags] });
  t.after(async () => {
    await session.client.close();
    cli('cancel', '--all', '--force');
    rmSync(dir, { recursive: true, maxRetries: 10 });
  });
  assert.equal(session.revision, revision);
  const { tools } = await session.client.listTools();
  const call = async (name, args) => {
    const result = await session.client.callTool({ name, arguments: args });
    assert.ok(!result.isError, result.content[0].text);
    assert.deepEqual(result.structuredContent, JSON.parse(result.content[0].text));
    return result.structuredContent;
  };
  return { client: session.client, tools, call, cli };
}

const latest = (server) => connect(server, { versionNegotiation: { mode: 'auto' } });

for (const [name, connector, revision] of [
  ['@modelcontextprotocol/sdk', connectV1, '2025-11-25'],
  ['@modelcontextprotocol/client', connect, '2025-11-25'],
  ['@modelcontextprotocol/client', latest, '2026-07-28'],
]) {
  test(`${name} on ${revision}`, async (t) => {
    const { client, tools, call, cli } = await open(t, connector, revision);
    const names = ['task_approve', 'task_cancel', 'task_message', 'task_output', 'task_resume', 'task_run', 'task_status', 'task_wait'];
    assert.deepEqual(tools.filter((tool) => tool.outputSchema).map((tool) => tool.name).sort(), names);

    const run = { id: 'echo', command: ['cat'], interactive: true };
    assert.equal((await call('task_run', run)).admission, 'admitted');
    assert.equal((await call('task_run', run)).admission, 'replayed');
    assert.equal((await call('task_wait', { task_id: 'echo', timeout: '0.1s' })).timed_out, true);
    assert.equal((await call('task_message', { task_id: 'echo', text: 'héllo', eof: true })).task_id, 'echo');
    assert.equal((await call('task_wait', { task_id: 'echo' })).tasks[0].result.exit_code, 0);
    assert.equal((await call('task_output', { task_id: 'echo' })).output, 'héllo\n');
    assert.deepEqual(await call('task_status', { task_id: 'echo' }), cli('status', 'echo'));
    assert.deepEqual(await call('task_status', {}), cli('ls'));

    assert.equal((await call('task_resume', { task_id: 'echo', id: 'again', text: 'more' })).resumed_from, 'echo');
    assert.equal((await call('task_wait', { task_id: 'again', until_output: 'more' })).ready, true);
    assert.deepEqual((await call('task_cancel', { task_id: 'again' })).cancelled_ids, ['again']);
    assert.equal((await call('task_status', { task_id: 'again' })).stop.requested_by, 'mcp');

    const payload = { status: 'succeeded', structured: [1, { a: null }], artifacts: ['a', { path: 'b' }], usage: { tokens: 5 } };
    await call('task_run', { id: 'worker', agent: 'envelope', command: ['echo', JSON.stringify({ version: 1, type: 'turn.result', payload })] });
    await call('task_wait', { task_id: 'worker' });
    assert.deepEqual((await call('task_output', { task_id: 'worker' })).structured, payload.structured);

    const failure = await client.callTool({ name: 'task_output', arguments: { task_id: 'nobody' } });
    assert.equal(failure.isError, true);
    assert.equal(JSON.parse(failure.content[0].text).error.code, 'unknown_task');

    await call('task_run', { id: 'survivor', command: ['sleep', '1000'] });
    await client.close();
    assert.equal(cli('status', 'survivor').status, 'running');
  });
}

test('a long wait returns before the client gives up on it', async (t) => {
  const { call } = await open(t, latest, '2026-07-28');
  await call('task_run', { id: 'slow', command: ['sleep', '1000'] });
  const waited = await call('task_wait', { task_id: 'slow', timeout: '1h' });
  assert.deepEqual([waited.timed_out, waited.tasks[0].status], [true, 'running']);
});

// rawDispatch sends past the SDK's codecs, which do not know the extension's results.
function rawDispatch(transport) {
  const pending = new Map();
  const passOn = transport.onmessage;
  transport.onmessage = (message, extra) => (pending.get(message.id) ?? passOn)(message, extra);
  return (request) =>
    new Promise((resolve, reject) => {
      const id = `raw-${pending.size}`;
      pending.set(id, ({ result, error }) => resolve(error ? { kind: 'error', error } : { kind: 'result', result }));
      transport.send({ ...request, jsonrpc: '2.0', id }).catch(reject);
    });
}

test('@modelcontextprotocol/ext-tasks gets task_wait as a task', async (t) => {
  const revision = '2026-07-28';
  const { client, call, cli } = await open(t, latest, revision);
  const session = createTaskSessionFromClient(client, {
    endpointId: 'mcp-check',
    rawDispatch: rawDispatch(client.transport),
    v2RequestFraming: { protocolVersion: revision, clientInfo: identity, clientCapabilities: {} },
  });
  const settle = async (execution) => resultFromTaskOutcome((await execution.settle()).outcome);

  const run = await session.callTool('task_run', { id: 'echo', command: ['cat'], interactive: true });
  assert.equal(run.kind, 'immediate');

  const abandoned = await session.callTool('task_wait', { task_id: 'echo' });
  assert.equal(abandoned.kind, 'task');
  const handle = session.task(abandoned.handle.taskId);
  assert.equal((await handle.snapshot()).status, 'working');
  await abandoned.cancel();
  assert.equal((await handle.snapshot()).status, 'cancelled');
  assert.equal(cli('status', 'echo').status, 'running');

  const brief = await settle(await session.callTool('task_wait', { task_id: 'echo', timeout: 0.1 }));
  assert.equal(brief.structuredContent.timed_out, true);

  const wait = await session.callTool('task_wait', { task_id: 'echo' });
  await call('task_message', { task_id: 'echo', text: 'hello', eof: true });
  assert.equal((await settle(wait)).structuredContent.tasks[0].result.output, 'hello\n');

  const failure = await settle(await session.callTool('task_wait', { task_id: 'nobody' }));
  assert.equal(failure.isError, true);
  assert.equal(JSON.parse(failure.content[0].text).error.code, 'unknown_task');
  await assert.rejects(session.task('nothing').snapshot(), { code: -32602 });
  await session.close();
});
