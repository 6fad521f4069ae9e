/** Each conversation's setup, read from the files that the sidecar writes. Needs no living sidecar. */
import { createHash } from 'node:crypto'
import { readFileSync } from 'node:fs'
import { isWithin, realPath } from './paths.js'

/** @type {Atelier.SetupFile} */
const EMPTY = {
  parts: {},
  setup: {
    cwd: null,
    root: null,
    read_only: false,
    protected: [],
    variables: {},
    preset: null,
    open_preset: false,
    role: null,
    context: '',
    hooks: false,
    command_hooks: false,
  },
  bubblewrap: [],
  seatbelt: '',
}

/**
 * For a conversation that ought to have been given a setup and was not.
 * @param {Atelier.SetupFile} file
 * @param {string} [preset]
 * @returns {Atelier.SetupFile}
 */
function locked(file, preset) {
  const context = 'This conversation has no record of where it may write, so every file is read-only for now.'
  return {
    ...file,
    setup: { ...file.setup, read_only: true, hooks: true, context, ...(preset && { preset }) },
  }
}

export class Setups {
  /** @type {Map<string, Atelier.SetupFile | undefined>} */
  #held = new Map()
  #ctx
  #homePath
  #folders

  /**
   * @param {Host.Context} ctx
   * @param {Atelier.Config['managedFolders']} folders
   */
  constructor(ctx, folders) {
    this.#ctx = ctx
    this.#homePath = ctx.get('dshHomePath')
    this.#folders = folders.map((folder) => ({ ...folder, path: realPath(this.#homePath(folder.name)) }))
  }

  /**
   * @param {Host.Session} session
   * @returns {Atelier.SetupFile | undefined}
   */
  of(session) {
    const { origin, parentSession, cwd: workspace } = session.header
    if (origin === 'subagent' && parentSession) return this.ofId(parentSession)
    const own = this.#read(session.id)
    const unclaimed = this.#folders.filter(({ feature }) => !own?.parts[feature])
    const home = workspace && unclaimed.find(({ path }) => isWithin(workspace, path))
    if (home) return locked(own ?? EMPTY, home.preset)
    const cwd = this.#ctx.workingDirectory.get(session)
    const forkOfConfined = !own && parentSession && this.ofId(parentSession)?.setup.hooks
    return forkOfConfined || unclaimed.some(({ path }) => isWithin(cwd, path)) ? locked(own ?? EMPTY) : own
  }

  /** @param {string} id */
  ofId(id) {
    const session = this.#ctx.sessions.get(id)
    return session ? this.of(session) : this.#read(id)
  }

  /**
   * A subagent, or a fork that nobody has decided on yet, has its parent's unless it was given its own.
   * @param {Host.Session} session
   * @returns {string | undefined}
   */
  roleOf({ id, header: { parentSession } }) {
    const own = this.#read(id)
    if (own || !parentSession) return own?.setup.role ?? undefined
    const parent = this.#ctx.sessions.get(parentSession)
    return parent ? this.roleOf(parent) : (this.#read(parentSession)?.setup.role ?? undefined)
  }

  /** @param {Host.Session} session */
  isUndecidedFork({ id, header: { origin, parentSession } }) {
    return Boolean(parentSession && origin !== 'subagent' && !this.#read(id))
  }

  /**
   * Whether a path is among the folders that we make for conversations.
   * @param {string} path
   */
  isManaged(path) {
    return this.#folders.some((folder) => isWithin(path, folder.path))
  }

  /** @param {string} workspace */
  presetIn(workspace) {
    return this.#folders.find(({ path }) => isWithin(workspace, path))?.preset
  }

  /**
   * Let go of the copy held, so that the file counts from now on.
   * @param {string} id
   */
  forget(id) {
    this.#held.delete(id)
  }

  /** @param {string} id */
  #read(id) {
    if (!this.#held.has(id)) {
      const name = `${createHash('sha256').update(id).digest('hex')}.json`
      this.#held.set(id, load(this.#homePath('atelier', 'setups', name)))
    }
    return this.#held.get(id)
  }
}

/**
 * @param {string} file
 * @returns {Atelier.SetupFile | undefined}
 */
function load(file) {
  try {
    const loaded = JSON.parse(readFileSync(file, 'utf8'))
    return loaded.parts && Array.isArray(loaded.setup.protected) ? loaded : locked(EMPTY)
  } catch (error) {
    return /** @type {NodeJS.ErrnoException} */ (error).code === 'ENOENT' ? undefined : locked(EMPTY)
  }
}
