/** Refuses tool arguments that name a protected path. Unlike the sandbox, this holds under full access. */
import { isAbsolute, join, relative, sep } from 'node:path'
import { isWithin, realPath } from './paths.js'

/**
 * The argument that says where a tool writes or works.
 * @type {Record<string, string>}
 */
const FILE_ARGUMENTS = { write: 'file_path', edit: 'file_path', str_replace_editor: 'path' }
/** @type {Record<string, string>} */
const FOLDER_ARGUMENTS = { working_directory: 'cd', bash: 'workdir', pwsh: 'workdir' }

/**
 * @param {Host.Context} ctx
 * @param {Host.ToolCall} call
 * @param {string | undefined} argument
 */
function placeIn(ctx, { agent, arguments: args }, argument) {
  const place = argument && args?.[argument]
  if (!agent || typeof place !== 'string') return undefined
  // Not `resolve`, which would cancel `link/..` before the link is followed.
  return realPath(isAbsolute(place) ? place : ctx.workingDirectory.get(agent.session) + sep + place)
}

/**
 * @param {Host.Context} ctx
 * @param {Host.ToolCall} call
 */
export const fileWrittenBy = (ctx, call) =>
  call.name === 'str_replace_editor' && call.arguments?.command === 'view'
    ? undefined
    : placeIn(ctx, call, FILE_ARGUMENTS[call.name])

/**
 * @param {Host.Context} ctx
 * @param {import('./setups.js').Setups} setups
 */
export function guardPaths(ctx, setups) {
  ctx.tools.guard((call) => {
    const setup = call.agent && setups.of(call.agent.session)?.setup
    // Subagent tools are named by presets. They and terminals call it `cwd`.
    const path =
      setup && (fileWrittenBy(ctx, call) ?? placeIn(ctx, call, FOLDER_ARGUMENTS[call.name] ?? 'cwd'))
    if (!setup || !path) return undefined
    const rule = protectionOf(path, setup)
    if (!rule) return undefined
    const counterpart = rule.instead && join(rule.instead, relative(rule.path, path))
    return `${path} is read-only in this conversation. ${
      counterpart ? `Use ${counterpart} instead.` : `Work in ${setup.root}.`
    }`
  })
}

/**
 * The rule that protects a path. Roots and protected folders nest, and the innermost decides.
 * @param {string} path
 * @param {Atelier.Setup} setup
 */
export function protectionOf(path, setup) {
  const depthOfRoot = setup.root && isWithin(path, setup.root) ? setup.root.length : 0
  return setup.protected
    .filter((rule) => rule.path.length > depthOfRoot && isWithin(path, rule.path))
    .sort((one, other) => other.path.length - one.path.length)[0]
}
