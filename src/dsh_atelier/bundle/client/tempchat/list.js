/** The temporary chats in Settings, and cleaning them. */
import { call } from '../shared/api.js'
import { Dialog } from '../shared/dialog.js'
import { Button, Checkbox, html, React } from '../shared/dsh.js'
import { formatAge, formatSize } from '../shared/format.js'
import { say, useLanguage } from '../shared/language.js'
import { usePages } from '../shared/pages.js'
import { useQuery } from '../shared/query.js'
import { words } from './words.js'

export function ChatList() {
  useLanguage()
  const { data: chats, failure } = useQuery('tempchat/list')
  const { shown, pager } = usePages(chats ?? [], 20)
  const sizes = useQuery('tempchat/sizes', { names: shown.map(({ name }) => name) }).data
  const [ticked, setTicked] = React.useState(/** @type {Set<string>} */ (new Set()))
  const [asked, setAsked] = React.useState(/** @type {string[] | null} */ (null))
  const cleaning = useCleaning()
  if (failure) return html`<p role="alert">${say(failure.text)}</p>`
  if (!chats?.length) return html`<p role="status">${say(chats ? words.empty : words.loading)}</p>`

  const all = chats.map(({ name }) => name)
  const titles = new Map(chats.map(({ name, title }) => [name, title]))
  /** @param {string} name */
  const titleOf = (name) => titles.get(name) ?? name
  const selected = all.filter((name) => ticked.has(name))
  /** @param {string} name */
  const toggle = (name) =>
    setTicked(new Set(ticked.has(name) ? selected.filter((other) => other !== name) : [...selected, name]))
  function confirm() {
    void cleaning.run(asked ?? [])
    setAsked(null)
  }

  return html`<div className="atelier-chats">
    <header>
      <${Checkbox}
        label=${say(words.selectAll(all.length))}
        checked=${selected.length === all.length}
        onChange=${(/** @type {boolean} */ on) => setTicked(new Set(on ? all : []))}
      />
      <span role="status">${cleaning.left > 0 && say(words.left(cleaning.left))}</span>
      ${
        cleaning.left > 0
          ? html`<${Button} size="sm" variant="outline" onClick=${cleaning.stop}>${say(words.stop)}<//>`
          : html`<${Button} size="sm" variant="outline" disabled=${!selected.length} onClick=${() => setAsked(selected)}>
              ${say(words.cleanSelected)}
            <//>`
      }
    </header>
    ${cleaning.refusals.map(({ name, text }) => html`<p key=${name} role="alert">${say(text).replace(name, () => `“${titleOf(name)}”`)}</p>`)}
    <ul>
      ${shown.map(
        ({ name, title, created_at }) => html`<li key=${name} title=${name}>
          <${Checkbox} label=${title ?? name} checked=${ticked.has(name)} onChange=${() => toggle(name)} />
          <time dateTime=${created_at}>${formatAge(created_at)}</time>
          <span className="atelier-size">${sizes?.[name] === undefined ? '…' : formatSize(sizes[name])}</span>
          <${Button} size="sm" disabled=${cleaning.left > 0} onClick=${() => setAsked([name])}>${say(words.clean)}<//>
        </li>`,
      )}
    </ul>
    ${pager}
    ${
      asked &&
      html`<${Dialog}
        title=${words.cleanTitle(asked.map(titleOf))}
        description=${words.cleanHint}
        confirm=${words.clean}
        onConfirm=${confirm}
        onClose=${() => setAsked(null)}
      />`
    }
  </div>`
}

/** One at a time, so that a refusal spares only its own chat. */
function useCleaning() {
  const [left, setLeft] = React.useState(0)
  const [refusals, setRefusals] = React.useState(/** @type {{name: string, text: Atelier.Text}[]} */ ([]))
  const queue = React.useRef(/** @type {string[]} */ ([]))
  const stop = () => queue.current.splice(0)

  /** @param {string[]} names */
  async function run(names) {
    setRefusals([])
    queue.current = [...names]
    for (let name = queue.current.shift(); name; name = queue.current.shift()) {
      setLeft(queue.current.length + 1)
      const body = { name }
      await call('tempchat/clean', body).catch((failure) => {
        setRefusals((earlier) => [...earlier, { ...body, text: failure.text }])
        // The rest would fail in the same way.
        if ([0, 503].includes(failure.status)) stop()
      })
    }
    setLeft(0)
  }
  return { left, refusals, run, stop }
}
