/** Starts the sidecar, setting up its Python first if need be, and tells Settings when that fails. */
import { BUNDLE, isOursToSetUp, remedy, setUpPython } from './python.js'
import { registerOwnRoute } from './routes.js'

const SETTING_UP = {
  en: 'Setting up Python for dsh-atelier. DSH works as usual meanwhile.',
  zh: '正在为 dsh-atelier 准备 Python 环境，期间 DSH 可照常使用。',
}
const NOT_SET_UP = {
  en: 'dsh-atelier could not set up Python with uv, so its features are off. DSH itself works as usual.',
  zh: 'dsh-atelier 未能用 uv 准备好 Python 环境，因此其功能暂不可用。DSH 本身不受影响。',
}
const DOWN = {
  en: 'dsh-atelier’s helper process does not start. DSH works as usual, and confined conversations stay confined.',
  zh: 'dsh-atelier 的辅助进程无法启动。DSH 可照常使用，受限的对话仍然受限。',
}

/** @param {Host.Context} ctx */
const profileOf = (ctx) => ctx.get('profileContext')?.name ?? 'web'

/** @param {Host.Context} ctx */
export const describeInstallation = async (ctx) => ({
  bundle: BUNDLE,
  profile: profileOf(ctx),
  plugins: [...(ctx.get('loader')?.entries() ?? [])].flatMap((row) => (row.fiber && row.options.name) || []),
})

/**
 * @param {Host.Context} ctx
 * @param {import('./sidecar.js').Sidecar} sidecar
 */
export function bringUp(ctx, sidecar) {
  const unmounted = new AbortController()
  ctx.effect(() => () => unmounted.abort())
  /** @type {Atelier.Trouble | null} */
  let trouble = null

  /** @param {Atelier.Trouble | null} latest */
  function report(latest) {
    if (JSON.stringify(latest) === JSON.stringify(trouble)) return
    trouble = latest
    sidecar.emit('refresh', { route: 'helper/status' })
  }

  async function setUp() {
    if (trouble?.busy) return
    report({ text: SETTING_UP, busy: true })
    try {
      await setUpPython(unmounted.signal)
    } catch (error) {
      if (unmounted.signal.aborted) return
      const detail = /** @type {Error} */ (error).message
      const command = remedy(profileOf(ctx))
      report({ text: NOT_SET_UP, detail, command })
      console.error(`dsh-atelier: ${NOT_SET_UP.en}\n${detail}\nRun: ${command}`)
    }
    sidecar.start()
  }

  // At the first start, and when an upgrade has replaced our folder.
  sidecar.on('missing', () => !trouble && isOursToSetUp() && void setUp())
  sidecar.on('declare', () => report(null))
  sidecar.on('failing', (detail) => report({ text: DOWN, detail, command: remedy(profileOf(ctx)) }))
  ctx.inject(['connection'], (scope) => {
    registerOwnRoute(scope, 'helper/status', () => trouble)
    registerOwnRoute(
      scope,
      'helper/retry',
      () => void (trouble && isOursToSetUp() ? setUp() : sidecar.start()),
    )
  })
  // Beside DSH's own start it would only slow that. A call that comes earlier starts it itself.
  const start = () => sidecar.start()
  Promise.resolve(ctx.get('loader')?.await()).then(start, start)
}
