/** The parts of DSH's server that the adapter uses. DSH ships no types. */
declare namespace Host {
  type Undo = () => void
  type Policy = { mode: string; workspaceRoot: string; sessionId?: string }
  type Message = {
    id: string
    source: { kind: string }
    content: { type: string; text?: string; attachment?: Attachment }[]
  }
  type Attachment = { name: string; bytes: number }
  type Decision = { kind: string; messages?: object[] }
  type Event = { type: string; data: object }
  type Session = {
    id: string
    header: { cwd?: string; origin?: string; parentSession?: string }
    append(type: string, data: object): void
    snapshotEvents(): Event[]
  }
  type Agent = {
    ctx: { get(name: 'skills'): { register(skill: object): Undo } | undefined }
    session: Session
    status: 'running' | 'idle'
    inbox: { nextStep: Message[]; remove(id: string): void }
  }
  type JobEvent = { type: string; job?: { owner?: string }; awaited?: boolean }
  type Terminals = { hasOwnerActivity(agent: Agent): boolean }
  type PreStep = { agent: Agent; messages: Message[]; step: number; signal: AbortSignal }
  type Verdict = { kind: string; additionalContexts?: object[] }
  type UpgradeHandler = (
    request: import('node:http').IncomingMessage,
    socket: import('node:stream').Duplex,
    head: Buffer,
  ) => void
  type ToolCall = { signal?: AbortSignal; agent?: Agent; name: string; arguments?: Record<string, unknown> }

  type Assembly = {
    tools: { name: string }[]
    sections: { name: string }[]
    contexts: object[]
    variables: Record<string, string>
  }
  type WebHandler = (
    request: import('node:http').IncomingMessage,
    response: import('node:http').ServerResponse,
  ) => Promise<void>
  type Observed = Disposable & {
    projections?: { values: { agentPreset?: string; workingDirectory?: string; title?: string } }
  }

  type OptionalServices = {
    llm: { resolveModelInfo(provider: string, model: string): Promise<{ systemPromptUpdate?: string }> }
    subagents: { resolveMaxDepth(): number | undefined; startActivation(spec: object): Promise<unknown> }
    attachments: { fileHostPath(file: Attachment): string | undefined }
    approval: { effectivePolicy(session: Session): string }
    agentDefaultModel: { currentSelection(): object }
    permissionPresets: {
      defaultPreset: string
      resolve(preset: string): { sandbox: string; approval: string }
    }
    sessionProjections: { stateOf(session: Session, key: 'title'): string | null | undefined }
    agentPresets: {
      defaultId: string
      list(): Promise<{ id: string; broken?: string }[]>
      composedPreset(agentCtx: object): string | undefined
      generationFor(agentCtx: object): { key: object } | undefined
      mount(agentCtx: object, preset: string): Promise<unknown>
      select(agent: Agent, preset: string): Promise<string>
      serviceFor(agent: Agent, name: 'terminals'): Terminals | undefined
    }
    jobs: {
      events: { subscribe(filter: object, listener: (event: JobEvent) => void): Undo }
      list(id: string): { owner?: string; label: string; status: string }[]
    }
    loader: {
      await(): Promise<unknown> | undefined
      entries(): Iterable<{ fiber?: object; options: { name?: string } }>
    }
    profileContext: { name: string }
    ptcRuntime: { release?(agent: Agent): Promise<void> }
    sessionController: {
      create(request: { workspaceId: string; sessionId: string; agentPreset: string }): Promise<unknown>
      resolveAgent(id: string): Promise<{ agent?: Agent; error?: Error }>
    }
    terminals: Terminals
    workspaceRegistry: { get(id: string): { path: string } | undefined }
  }

  interface Context {
    get(name: 'dshHomePath'): (...segments: string[]) => string
    get<Name extends keyof OptionalServices>(name: Name): OptionalServices[Name] | undefined
    effect(setUp: () => () => unknown): Undo
    inject(services: string[], apply: (scope: Context) => void): void
    on(
      event: 'agent/created' | 'agent/disposed' | 'agent/status',
      listener: (event: { agent: Agent; status?: string }) => unknown,
    ): void
    on(event: 'agent-preset/selected', listener: (id: string, preset: string) => void): void
    on(
      event: 'system-prompt/assemble',
      listener: (
        assembly: Assembly,
        of: { agent?: Agent },
        next: () => Promise<Assembly>,
      ) => Promise<Assembly>,
      options: { prepend: boolean },
    ): void
    on(
      event: 'tools/pre-execute',
      listener: (call: ToolCall, next: () => Promise<Verdict>) => Promise<object>,
    ): void
    on(
      event: 'tools/execute',
      listener: (call: ToolCall, next: () => Promise<object>) => Promise<object>,
    ): void
    on(
      event: 'tools/post-execute',
      listener: (
        call: ToolCall,
        result: { isError?: boolean; value?: { operation?: string; before?: unknown } },
        next: () => Promise<Verdict>,
      ) => Promise<object>,
    ): void
    on(event: 'session/event', listener: (session: Session, event: { type: string }) => void): void
    on(
      event: 'agent/pre-step',
      listener: (step: PreStep, next: () => Promise<Decision>) => Promise<Decision>,
      options: { prepend: boolean },
    ): void

    agentPresets: OptionalServices['agentPresets']
    sessionController: OptionalServices['sessionController']
    sessionQuery: {
      listSessions(): Promise<{ header: Session['header'] & { id: string } }[]>
      observeSession(id: string): Promise<Observed>
    }
    workspaceRegistry: {
      create(
        path: string,
        title?: string,
      ): Promise<{ id: string; path: string; attachSession(id: string): Promise<void> }>
      archiveSession(id: string): Promise<void>
    }
    webServer: {
      registerUpgrade(route: { path: string; handler: UpgradeHandler }): Undo
      register(route: { kind: 'exact' | 'prefix'; path: string; handler: WebHandler }): Undo
    }
    agents: {
      get(id: string): Agent | undefined
      list(): Agent[]
      create(
        options: Record<string, unknown> & { setup(agentCtx: object, agent: Agent): Promise<void> },
      ): Promise<{ agent: Agent; dispose(): Promise<void> }>
    }
    sessions: { get(id: string): Session | undefined; flush(session: Session): Promise<void> }
    workingDirectory: { get(session: Session): string }
    tools: {
      register(tool: {
        name: string
        description: string
        parameters: object
        output: { schema: object; render(args: object, text: string): object[] }
        isConcurrencySafe(): boolean
        execute(args: object, call: { agent?: Agent; signal: AbortSignal }): Promise<string>
      }): Undo
      get(name: string, scope?: object): object | undefined
      guard(refuse: (call: ToolCall) => string | undefined): Undo
    }
    systemPrompt: {
      assemble(of: { scope?: object }): Promise<Assembly>
      section(section: { name: string; order: number; interpolate: boolean; text: string }): Undo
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
      requestRejection(request: import('node:http').IncomingMessage): number | undefined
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

declare module '@deepseek-ai/dsh-session' {
  export function buildForkSeed(events: object[], boundary: number): object[]
}
