/** Runs in DSH. Knows no feature: it relays to the sidecar and enforces each conversation's setup. */
import { readFileSync } from 'node:fs'
import { registerAlias } from './aliases.js'
import { serveClient } from './assets.js'
import { quoteAttachments } from './attachments.js'
import { followCommands } from './command-hooks.js'
import { registerCommand } from './commands.js'
import { describeConversation } from './conversations.js'
import { serveEvents } from './events.js'
import { guardPaths } from './guard.js'
import { bringUp, describeInstallation } from './installation.js'
import { outlastLostWorkspace } from './lost-workspace.js'
import { serveMounts } from './mounts.js'
import { reportPresence } from './presence.js'
import { holdPresets } from './presets.js'
import { Roles } from './roles.js'
import { registerRoute } from './routes.js'
import { wrapSandbox } from './sandbox.js'
import { Setups } from './setups.js'
import { Sidecar } from './sidecar.js'
import { ToolLimits } from './tool-limits.js'
import { registerTool } from './tools.js'
import { followTurns } from './turns.js'
import { Workspaces } from './workspaces.js'
import { reportWrites } from './writes.js'

export const name = 'dsh-atelier'
export const inject = ['agents', 'sessions', 'systemPrompt', 'tools', 'workingDirectory']

/**
 * @param {Host.Context} ctx
 * @param {Atelier.Config} config
 */
export function apply(ctx, config) {
  const homePath = ctx.get('dshHomePath')
  const setups = new Setups(ctx, config.managedFolders)
  const canConfine = wrapSandbox(ctx, setups)
  const roles = new Roles(ctx, setups)
  const toolLimits = new ToolLimits(ctx, setups, roles, config.closedPresets)
  const workspaces = new Workspaces(ctx)
  const sidecar = new Sidecar(homePath(), {
    conversation: ({ id }) => describeConversation(ctx, id, { canConfine, toolLimits, roles }),
    installation: () => describeInstallation(ctx),
    keepsRoles: ({ id }) => roles.areKeptIn(id),
    subagent: (request) => workspaces.startSubagent(request),
    restrictions: async () =>
      Object.fromEntries(
        ctx.agents.list().map((agent) => [agent.session.id, Boolean(toolLimits.closedList(agent))]),
      ),
    start: (request) => workspaces.start(request),
    archive: (request) => workspaces.archive(request),
    list: (request) => workspaces.list(request),
    presets: () => workspaces.presets(),
  })
  ctx.effect(() => () => sidecar.stop())

  reportWrites(ctx, sidecar)
  quoteAttachments(ctx, toolLimits)
  guardPaths(ctx, setups)
  holdPresets(ctx, setups)
  outlastLostWorkspace(ctx, setups)
  followTurns(ctx, setups, roles, sidecar)
  followCommands(ctx, setups, sidecar)
  reportPresence(ctx, setups, sidecar)
  ctx.systemPrompt.context({
    name: 'dsh-atelier:setup',
    order: 118,
    interpolate: false,
    text: ({ agent }) => (agent && setups.of(agent.session)?.setup.context) || '',
  })

  let declarations = savedDeclarations(homePath('atelier', 'declarations.json'))
  sidecar.on('declare', (declared) => {
    declarations = declared
  })

  /**
   * Keep one kind of registration in step with the sidecar's declarations.
   * @param {Host.Context} scope
   * @param {() => Host.Undo[]} register
   */
  function follow(scope, register) {
    let undos = register()
    const again = () => {
      for (const undo of undos) undo()
      undos = register()
    }
    scope.effect(() => {
      sidecar.on('declare', again)
      return () => sidecar.off('declare', again)
    })
  }

  follow(ctx, () => {
    toolLimits.offeredOnly = declarations.tools.filter((tool) => tool.offeredOnly).map((tool) => tool.name)
    return each(declarations.tools, (tool) => registerTool(ctx, sidecar, tool))
  })
  ctx.inject(['commands'], (scope) => {
    follow(scope, () => each(declarations.commands, (command) => registerCommand(scope, sidecar, command)))
  })
  ctx.inject(['connection'], (scope) => {
    follow(scope, () => each(declarations.routes, (route) => registerRoute(scope, sidecar, route)))
    serveEvents(scope, sidecar)
    serveClient(scope)
  })
  ctx.inject(['connection', 'webServer'], (scope) => {
    follow(scope, () => each(declarations.routes, (route) => registerAlias(scope, sidecar, route)))
    serveMounts(scope, sidecar)
  })
  bringUp(ctx, sidecar)
}

/**
 * Another plugin may have taken a name. That costs us this one registration, and no confinement.
 * @template {{name: string}} Item
 * @param {Item[]} items
 * @param {(item: Item) => Host.Undo | Host.Undo[]} register
 */
function each(items, register) {
  return items.flatMap((item) => {
    try {
      return register(item)
    } catch (error) {
      console.error(`dsh-atelier: could not register ${item.name}: ${error}`)
      return []
    }
  })
}

/**
 * What the sidecar declared last time, so that nothing waits for it to start.
 * @param {string} file
 * @returns {Atelier.Declarations}
 */
function savedDeclarations(file) {
  const none = { routes: [], commands: [], tools: [] }
  try {
    const { routes, commands, tools } = JSON.parse(readFileSync(file, 'utf8'))
    const whole = [routes, commands, tools].every((list) => list.every(Boolean))
    return whole ? { routes, commands, tools } : none
  } catch {
    return none
  }
}
