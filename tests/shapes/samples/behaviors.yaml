default_settings: null
behaviors:
  Walker: &walker
    trainer_type: ppo
    hyperparameters: {batch_size: 2048, learning_rate: 1.0e-4, shared_critic: false}
    network_settings: &network
      hidden_units: 256
      memory: null
  Runner:
    <<: *walker
    network_settings:
      <<: [*network]
      num_layers: 1
      vis_encode_type: resnet
  Hallway:
    network_settings:
      memory:
        sequence_length: 64
  Striker:
    trainer_type: poca
