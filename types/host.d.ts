/** The parts of DSH's server that the adapter uses. DSH ships no types. */
declare namespace Host {
  type Undo = () => void
  type Policy = { mode: string; workspaceRoot: string; sessionId?: string }
  type Message = { id: string; source: { kind: string }; content: { text?: string }[] }
  type Session = {
    id: string
    header: { cwd?: string; origin?: string; parentSession?: string }
    append(type: string, data: object): void
  }
  type Agent = {
    session: Session
    status: 'running' | 'idle'
    inbox: { nextStep: Message[]; remove(id: string): void }
  }
  type Terminals = { hasOwnerActivity(agent: Agent): boolean }
  type PreStep = { agent: Agent; messages: Message[]; step: number; signal: AbortSignal }
  type ToolCall = { agent?: Agent; name: string; arguments?: Record<string, unknown> }

  type OptionalServices = {
    agentPresets: { serviceFor(agent: Agent, name: 'terminals'): Terminals | undefined }
    jobs: { list(id: string): { owner?: string; label: string; status: string }[] }
    ptcRuntime: { release?(agent: Agent): Promise<void> }
    sessionController: { resolveAgent(id: string): Promise<{ agent?: Agent }> }
    terminals: Terminals
  }

  interface Context {
    get(name: 'dshHomePath'): (...segments: string[]) => string
    get<Name extends keyof OptionalServices>(name: Name): OptionalServices[Name] | undefined
    effect(setUp: () => () => unknown): void
    inject(services: string[], apply: (scope: Context) => void): void
    on(event: 'agent/created', listener: (event: { agent: Agent }) => Promise<void>): void
    on(event: 'session/event', listener: (session: Session, event: { type: string }) => void): void
    on(
      event: 'agent/pre-step',
      listener: (step: PreStep, next: () => Promise<object>) => Promise<object>,
      options: { prepend: boolean },
    ): void

    agents: { get(id: string): Agent | undefined; list(): Agent[] }
    sessions: { get(id: string): Session | undefined }
    workingDirectory: { get(session: Session): string }
    tools: { guard(refuse: (call: ToolCall) => string | undefined): Undo }
    sandbox: Record<symbol, Record<string, unknown> | undefined>
    sandboxPolicy: Record<symbol, Record<string, unknown> | undefined>
    systemPrompt: {
      context(context: {
        name: string
        order: number
        interpolate: boolean
        text(of: { agent?: Agent }): string
      }): Undo
    }
    commands: {
      register(command: {
        name: string
        description: string
        input?: { hint: string }
        handler(call: { agent: Agent; rawInput: string }): Promise<{ kind: string; text: string }>
      }): Undo
    }
    connection: {
      fetch: {
        register(route: {
          path: string
          methods: string[]
          requestBody: 'buffered' | 'streaming'
          fetch(request: Request): Promise<Response>
        }): Undo
      }
    }
  }
}
