// The wheel packs this package only below two others, where the workspace controller cannot find it.
const MISPLACED = '@deepseek-ai/dsh-host-directory-picker'
const SCOPE = '/node_modules/@deepseek-ai/'
const HOLDER = 'dsh/node_modules/@deepseek-ai/dsh-host-directory-picker-browse/lib/index.js'

require('node:module').registerHooks({
  resolve(specifier, context, next) {
    if (specifier !== MISPLACED || !context.parentURL?.includes(SCOPE)) return next(specifier, context)
    const [snapshot] = context.parentURL.split(SCOPE)
    return next(specifier, { ...context, parentURL: snapshot + SCOPE + HOLDER })
  },
})
