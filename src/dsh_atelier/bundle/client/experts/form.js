/** Writing an expert: a new one, a copy, or an edit. */
import { useAction } from '../shared/action.js'
import { button, problemLine, TextInput } from '../shared/controls.js'
import { html, React } from '../shared/dsh.js'
import { say } from '../shared/language.js'
import { words } from './words.js'

/**
 * What was typed and neither saved nor cancelled. Escape closes Settings, and must not cost a long role.
 * @type {Map<string, {title: string, description: string, role: string, allow: string}>}
 */
const unsaved = new Map()

/** @param {import('./section.js').Navigation & {expert?: Atelier.ExpertDetail, copy?: boolean}} props */
export function ExpertForm({ expert, copy, show, conversation }) {
  const slot = `${expert?.key} ${expert?.revision} ${copy}`
  const { title = '', description = '', role = '', allow = [] } = expert?.form ?? {}
  const [values, setValues] = React.useState(
    unsaved.get(slot) ?? {
      title: copy ? say(words.copyOf(title)) : title,
      description,
      role,
      allow: allow.join(', '),
    },
  )
  const action = useAction()
  /** @param {keyof typeof values} name */
  const field = (name) => ({
    value: values[name],
    onChange(/** @type {string} */ value) {
      unsaved.set(slot, { ...values, [name]: value })
      setValues({ ...values, [name]: value })
    },
  })

  /** @param {string | undefined} key */
  function leave(key) {
    unsaved.delete(slot)
    show(key ? { kind: 'expert', key } : null)
  }
  async function save() {
    const form = { ...values, allow: values.allow.split(/[\s,，]+/).filter(Boolean) }
    const saved =
      expert && !copy
        ? await action.run('experts/save', { key: expert.key, form, revision: expert.revision })
        : await action.run('experts/create', { form, template: expert?.key, conversation })
    if (saved) leave(saved.result ?? expert?.key)
  }

  return html`<div className="atelier-form">
    <label>${say(words.name)}<${TextInput} label=${words.name} autoFocus maxLength=${200} ...${field('title')} /></label>
    <label>${say(words.description)}<${TextInput} label=${words.description} ...${field('description')} /></label>
    <label>
      ${say(words.role)}
      <textarea className="atelier-textarea"
        rows="12"
        aria-label=${say(words.role)}
        placeholder=${say(words.roleHint)}
        value=${values.role}
        onChange=${(/** @type {React.ChangeEvent<HTMLTextAreaElement>} */ event) => field('role').onChange(event.target.value)}
      />
    </label>
    <label>${say(words.tools)}<${TextInput} label=${words.tools} placeholder=${words.toolsHint} ...${field('allow')} /></label>
    ${problemLine(action.problem)}
    <div className="atelier-toolbar">
      <span />
      ${button(words.cancel, () => leave(expert?.key))}
      ${button(words.save, save, { variant: 'primary', disabled: action.busy || !values.title.trim() || !values.role.trim() })}
    </div>
  </div>`
}
