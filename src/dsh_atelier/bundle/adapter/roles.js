/** Gives each agent the role that its setup names: text, skills and limits. A role holds for a whole turn. */
import { readFileSync, statSync } from 'node:fs'

const NAME = 'dsh-atelier:role'
/**
 * A role that cannot be read may have limited the tools.
 * @type {Atelier.Role}
 */
const UNREADABLE = { text: '', has_variables: false, skills: [], allow: [], deny: [], offers: [] }

export class Roles {
  /** @type {Map<string, {file: string, version: string, role: Atelier.Role, undo: Host.Undo[]}>} */
  #worn = new Map()
  #ctx
  #setups

  /**
   * @param {Host.Context} ctx
   * @param {import('./setups.js').Setups} setups
   */
  constructor(ctx, setups) {
    this.#ctx = ctx
    this.#setups = setups
    // Empty until a request is assembled, when it is known where the text is best put.
    ctx.systemPrompt.section({ name: NAME, order: 10, interpolate: false, text: '' })
    ctx.on('system-prompt/assemble', async (_, { agent }, next) => this.#insert(await next(), agent), {
      prepend: true,
    })
    ctx.on('agent/disposed', ({ agent }) => this.#worn.delete(agent.session.id))
    // Skills are registered on the agent, and would outlive us.
    ctx.effect(() => () => {
      for (const id of this.#worn.keys()) this.#takeOff(id)
    })
  }

  /**
   * Call between turns.
   * @param {Host.Agent} agent
   */
  update(agent) {
    const { id } = agent.session
    const file = this.#setups.roleOf(agent.session)
    const version = file && `${file} ${statSync(file, { throwIfNoEntry: false })?.ctimeMs}`
    if (version === this.#worn.get(id)?.version) return
    this.#takeOff(id)
    if (!file || !version) return
    const role = load(file)
    const skills = agent.ctx.get('skills')
    const undo = role.skills.flatMap(
      ({ name, description, content, folder, for_model, for_user }) =>
        skills?.register({
          name,
          description,
          content,
          source: 'runtime',
          resourceBase: { kind: 'directory', path: folder },
          invocation: { modelInvocable: for_model, userInvocable: for_user },
        }) ?? [],
    )
    this.#worn.set(id, { file, version, role, undo })
  }

  /** @param {Host.Session} session */
  fileOf(session) {
    return this.#worn.get(session.id)?.file ?? null
  }

  /**
   * Its own role first, then those of the agents above it, whose limits bind it too.
   * @param {Host.Session | undefined} session
   * @returns {Atelier.Role[]}
   */
  chainOf(session) {
    if (!session) return []
    const { origin, parentSession } = session.header
    const above =
      origin === 'subagent' && parentSession ? this.chainOf(this.#ctx.sessions.get(parentSession)) : []
    const own = this.#worn.get(session.id)?.role
    return own ? [own, ...above] : above
  }

  /**
   * A preset with a complete persona drops every other section.
   * @param {string} id
   */
  async areKeptIn(id) {
    const agent = this.#ctx.agents.get(id)
    const scope = agent && this.#ctx.get('agentPresets')?.generationFor(agent.ctx)?.key
    return (await this.#ctx.systemPrompt.assemble({ scope })).sections.some(({ name }) => name === NAME)
  }

  /** @param {string} id */
  #takeOff(id) {
    for (const undo of this.#worn.get(id)?.undo ?? []) undo()
    this.#worn.delete(id)
  }

  /**
   * A changed system prompt costs the provider's whole cache, unless the model takes it as a message.
   * For other models the role goes into the runtime context, which is only ever appended.
   * @param {Host.Assembly} assembly
   * @param {Host.Agent | undefined} agent
   */
  async #insert(assembly, agent) {
    const role = agent && this.#worn.get(agent.session.id)?.role
    if (!role) return assembly
    const { provider, model } = assembly.variables
    /** @type {Record<string, string | undefined>} */
    const values = { provider, model, cwd: this.#ctx.workingDirectory.get(agent.session) }
    const text = role.has_variables
      ? role.text.replace(/\{\{(model|provider|cwd)\}\}/g, (whole, name) => values[name] ?? whole)
      : role.text
    const info = await this.#ctx
      .get('llm')
      ?.resolveModelInfo(provider, model)
      .catch(() => undefined)
    if (info?.systemPromptUpdate === 'in-history') {
      return {
        ...assembly,
        sections: assembly.sections.map((section) =>
          section.name === NAME ? { ...section, text } : section,
        ),
      }
    }
    return { ...assembly, contexts: [...assembly.contexts, { name: NAME, text, interpolate: false }] }
  }
}

/**
 * @param {string} file
 * @returns {Atelier.Role}
 */
function load(file) {
  try {
    return { ...UNREADABLE, ...JSON.parse(readFileSync(file, 'utf8')) }
  } catch {
    return UNREADABLE
  }
}
