import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import tseslint from 'typescript-eslint';

// A layer may import only the layers after it.
const LAYERS = [
  'cli',
  'experiment',
  'report',
  'fleet',
  'cluster',
  'worker',
  'measure',
  'churn',
  'run',
  'scenario',
  'process',
  'controller',
  'kube',
  'sharding',
];
const TESTS = ['**/*.test.ts', '**/fixtures/**'];

const importDirection = LAYERS.slice(1).map((layer, previous) => ({
  files: [`harness/${layer}/**/*.ts`],
  ignores: TESTS,
  rules: {
    'no-restricted-imports': [
      'error',
      {
        patterns: [
          {
            regex: `^(\\.\\./)+(${LAYERS.slice(0, previous + 1).join('|')})/`,
            message: `${layer}/ may import only the layers below it; see docs/architecture.md.`,
          },
        ],
      },
    ],
  },
}));

export default defineConfig(
  { ignores: ['dist', 'results'] },
  js.configs.recommended,
  {
    files: ['**/*.ts'],
    extends: [tseslint.configs.strict],
    rules: { '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, varsIgnorePattern: '^_' }] },
  },
  {
    files: ['harness/**/*.ts', 'scripts/**/*.ts'],
    ignores: TESTS,
    extends: [tseslint.configs.strictTypeChecked],
    languageOptions: { parserOptions: { project: './tsconfig.build.json' } },
    rules: {
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      '@typescript-eslint/no-unused-vars': ['error', { ignoreRestSiblings: true, varsIgnorePattern: '^_' }],
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  { files: TESTS, rules: { '@typescript-eslint/no-non-null-assertion': 'off' } },
  { files: ['harness/**/*.ts'], ignores: ['harness/cli/**', ...TESTS], rules: { 'no-console': 'error' } },
  importDirection,
);
