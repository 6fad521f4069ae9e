/** An expert's headshot, asked for only when it is drawn. Without one: its emoji, or its initial. */
import { call } from '../shared/api.js'
import { html, React } from '../shared/dsh.js'
import { say } from '../shared/language.js'

/**
 * A token changes with its file, so an answer never goes out of date.
 * @type {Map<string, string | null>}
 */
const images = new Map()

/** @param {{card: Atelier.ExpertCard, size: number}} props */
export function Avatar({ card: { avatar: token, look }, size }) {
  const [, redraw] = React.useReducer((count) => count + 1, 0)
  React.useEffect(() => {
    if (!token || images.get(token)) return
    call('experts/avatar', { token }).then(
      (image) => images.set(token, image) && redraw(),
      () => {},
    )
  }, [token])
  const image = token && images.get(token)
  return html`<span className="atelier-avatar" aria-hidden style=${{ width: size, height: size, fontSize: size * 0.52 }}>
    ${image ? html`<img src=${image} alt="" />` : look.emoji || [...say(look.title)][0]?.toUpperCase()}
  </span>`
}
